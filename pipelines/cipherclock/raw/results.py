"""Joins the lines of raw runs into one result per case and launch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from cipherclock.common.errors import InputError
from cipherclock.raw import facts, shareable
from cipherclock.raw.facts import Device
from cipherclock.raw.lines import RESTORE, Line, OnDamage, refuse, under
from cipherclock.raw.schema import (
    Case,
    Exit,
    Launch,
    Reading,
    Route,
    Run,
    Sensors,
    Series,
    Status,
    Unsupported,
    Waited,
)

_WITHHELD = shareable.WITHHELD.encode()
# As Linux numbers it, whichever system reads the run.
_SIGSYS = 31
_KILLED = "the system killed the payload repeatedly, perhaps for lack of memory"
# These say nothing about the library, and may be gone next time. The last three are from 0.1.0.
_TRANSIENT = (
    _KILLED,
    "the storage's folder is missing or cannot be written",
    "a file cannot be read or written",
    "cannot write an input file",
    "a file cannot be opened",
    "java.io.IOException",
)


class Setting(msgspec.Struct, frozen=True, order=True):
    """What a series ran on, and with which seed. Both are unknown before cipherclock 0.3.0."""

    system_id: str = ""
    seed: int = -1

    def allows(self, seed: int) -> bool:
        return self.seed == seed or not self.system_id


class Settings(NamedTuple):
    """Those of one run. An update of the Java runtime leaves native code as it was."""

    native: Setting = Setting()
    java: Setting = Setting()

    @classmethod
    def on(cls, device: Device, seed: int) -> "Settings":
        if device.runtime is None:
            return cls()
        return cls(*(Setting(device.system_id(is_java), seed) for is_java in (False, True)))

    def of(self, series: Series) -> Setting:
        return self.native if series.route == Route.NATIVE else self.java


UNKNOWN = Settings()


class Key(NamedTuple):
    """What makes two measurements on one device, in one campaign, the same."""

    series: Series
    program_sha256: str
    protocol_id: str
    setting: Setting
    round: int
    size_bytes: int


@dataclass(frozen=True, slots=True)
class Result:
    run: Run
    launch: Launch | Unsupported
    size_bytes: int
    status: Status
    reason: str
    line: Line
    setting: Setting

    @property
    def case(self) -> Case | None:
        """None if the payload never reported on this size."""
        return self.line.record if isinstance(self.line.record, Case) else None

    @property
    def is_transient(self) -> bool:
        return is_transient(self.reason)

    @property
    def failed_output_check(self) -> bool:
        """Whether the payload itself found the case wrong."""
        return self.status == Status.FAILED and self.case is not None and not self.is_transient

    @property
    def key(self) -> Key:
        launch = self.launch
        program = launch.program_sha256 if isinstance(launch, Launch) else ""
        return Key(
            launch.series, program, launch.protocol, self.setting, launch.round, self.size_bytes
        )


@dataclass
class Context:
    """What a run recorded around its launches."""

    run: Run
    sensors: Sensors | None = None
    readings: list[Reading] = field(default_factory=list)
    waits: list[Waited] = field(default_factory=list)


class Joiner:
    """Takes each run's lines in the order of writing. A line given again counts once."""

    def __init__(self, on_damage: OnDamage = refuse) -> None:
        self._on_damage = on_damage
        self._seen: dict[tuple[str, int], int | None] = {}
        self.contexts: dict[str, Context] = {}
        self._settings: dict[str, Settings] = {}
        self._launches: dict[tuple[str, int], tuple[Launch, list[int]]] = {}

    def add(self, lines: Iterable[Line]) -> Iterator[Result]:
        for line in lines:
            # A shared copy of a line may lack some of its text, and may have a condition.
            content = under("", line).content
            fingerprint = None if _WITHHELD in content else hash(content)
            if line.identity not in self._seen:
                self._seen[line.identity] = fingerprint
                yield from self._results(line)
            elif fingerprint and self._seen[line.identity] not in (None, fingerprint):
                self._damaged(line, "it differs from an earlier copy of the same line")

    def _results(self, line: Line) -> Iterator[Result]:
        record = line.record
        if isinstance(record, Run):
            self.contexts[record.run] = Context(record)
            self._settings[record.run] = Settings.on(facts.describe(record.device), record.seed)
        elif not (context := self.contexts.get(record.run)):
            self._damaged(line, "the line that opens its run is missing")
        elif isinstance(record, Unsupported):
            setting = self._settings[record.run].of(record.series)
            for size_bytes in record.sizes_bytes:
                yield Result(
                    context.run,
                    record,
                    size_bytes,
                    Status.UNSUPPORTED,
                    record.reason,
                    line,
                    setting,
                )
        elif isinstance(record, Launch):
            self._launches[record.run, record.step] = record, record.sizes_bytes[record.skip :]
        elif isinstance(record, Case | Exit):
            yield from self._of_launch(context.run, record, line)
        elif isinstance(record, Sensors):
            context.sensors = record
        elif isinstance(record, Waited):
            context.waits.append(record)
        elif isinstance(record, Reading):
            feeds = context.sensors.sources if context.sensors else []
            if len(record.values) == sum(each.sampled for each in feeds):
                context.readings.append(record)
            else:
                self._damaged(line, "its values do not match the run's list of sensors")

    def _of_launch(self, run: Run, record: Case | Exit, line: Line) -> Iterator[Result]:
        if (record.run, record.step) not in self._launches:
            self._damaged(line, "the line that opens its launch is missing")
            return
        launch, pending = self._launches[record.run, record.step]
        setting = self._settings[record.run].of(launch.series)
        if isinstance(record, Exit):
            status = Status.UNSUPPORTED if record.outcome == "skipped" else Status.FAILED
            if reason := _why_unreported(record):
                for size_bytes in pending:
                    yield Result(run, launch, size_bytes, status, reason, line, setting)
        elif record.size_bytes in pending:
            pending.remove(record.size_bytes)
            yield Result(
                run, launch, record.size_bytes, record.status, record.reason, line, setting
            )
        else:
            self._damaged(line, f"its launch has no case of {record.size_bytes} bytes left")

    def _damaged(self, line: Line, cause: str) -> None:
        self._on_damage(
            InputError(f"{line.place}:{line.number}", f"damaged raw run: {cause}", RESTORE)
        )


def is_transient(reason: str) -> bool:
    """Whether a case's failure says nothing about its library."""
    return reason.startswith(_TRANSIENT)


def without_retried(results: Sequence[Result]) -> list[Result]:
    """The results. A transient fault counts once, and only until its case has a result."""

    def case(result: Result) -> tuple[str, str, Key]:
        return result.run.campaign, result.run.device.id, result.key

    if not any(each.is_transient for each in results):
        return list(results)
    had = {case(each) for each in results if not each.is_transient}
    kept = []
    for each in results:
        if not each.is_transient or case(each) not in had:
            kept.append(each)
            had.add(case(each))
    return kept


def _why_unreported(ended: Exit) -> str:
    """Empty where the payload is not to blame, so that its cases are measured next time."""
    if ended.outcome == "skipped":
        return "energy needs a battery, and this device shows none"
    if ended.outcome == "hung":
        return f"the payload passed its deadline and was stopped{_last_words(ended)}"
    if ended.outcome == "killed":
        return _KILLED
    if ended.outcome == "crashed":
        how = f"signal {ended.signal}" if ended.signal else f"status {ended.status}"
        if ended.signal == _SIGSYS:
            how = "SIGSYS, for a system call that apps may not make; measure it over adb"
        return f"the payload ended early, with {how}{_last_words(ended)}"
    return ""


def _last_words(ended: Exit) -> str:
    # Indented lines are a stack's frames. Two, as an emulator or runtime often adds one of its own.
    said = [line for line in ended.last_words.splitlines() if line[:1].strip()]
    return f"; it last said: {' '.join(said[-2:])}" if said else ""
