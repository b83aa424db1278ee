"""The measure stage: on every device at once, measure what the store lacks."""

import hashlib
import math
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout
from rich.progress import Progress

from cipherclock.common import resources
from cipherclock.common.console import console, duration, say, warn
from cipherclock.common.errors import CipherclockError
from cipherclock.device import gauge, notices, preparation
from cipherclock.device.collect import Collector
from cipherclock.device.job import steps
from cipherclock.device.station import Station
from cipherclock.measure import history, precision, progress, unfinished
from cipherclock.measure.campaign import Campaign
from cipherclock.plan.experiments.load import Energy
from cipherclock.raw.results import Key
from cipherclock.raw.store import KeptPlan
from cipherclock.targets.base import Target

_Item = TypeVar("_Item")
_UNSTARTED = (
    "Make that program available there (`java` comes with a JDK, 17 or newer), or leave its "
    "libraries out of the suite, and run again"
)


@dataclass
class Outcome:
    attached: dict[str, set[Key]] = field(default_factory=dict)
    """For the id of each device that answered, all that the campaign asks of it."""
    errors: list[Exception] = field(default_factory=list)

    def raise_errors(self) -> None:
        """Shows every device's error."""
        for error in self.errors[:-1]:
            console.print(str(error), style="red")
        if self.errors:
            raise self.errors[-1]


def measure(campaign: Campaign, targets: Sequence[Target]) -> Outcome:
    """One failing device stops no other. On Ctrl-C, all stop and hand in what they finished."""
    outcome, interrupt = Outcome(), threading.Event()

    stations: dict[int, Station] = {}

    def reach(target: Target) -> None:
        stations[targets.index(target)] = Station(target, campaign.payload)

    def work(station: Station) -> None:
        with _alone_on(station, interrupt):
            _Measurer(campaign, station, rows, interrupt).run(outcome)

    with _stopping_by(interrupt), progress.display() as rows, ExitStack() as opened:
        for target in targets:
            opened.callback(target.close)
        _at_once(reach, targets, outcome.errors)
        in_order = [station for _, station in sorted(stations.items())]
        _at_once(work, _distinct(in_order, campaign, outcome.errors), outcome.errors)
    if interrupt.is_set():
        raise KeyboardInterrupt
    return outcome


def _at_once(do: Callable[[_Item], None], items: Sequence[_Item], errors: list[Exception]) -> None:
    def attempt(item: _Item, ended: threading.Event) -> None:
        try:
            do(item)
        except Exception as error:
            errors.append(error)
        finally:
            ended.set()

    endings = [threading.Event() for _ in items]
    for item, ended in zip(items, endings, strict=True):
        threading.Thread(target=attempt, args=(item, ended), daemon=True).start()
    for ended in endings:
        # With a timeout, as a signal that reaches another thread does not wake this one.
        while not ended.wait(0.2):
            pass


def _distinct(
    stations: list[Station], campaign: Campaign, errors: list[Exception]
) -> list[Station]:
    """One station for each device. adb and Termux have their own folders, and so their own ids."""
    known = campaign.store.device_ids(campaign.name)
    chosen: dict[str, Station] = {}
    for each in sorted(stations, key=lambda each: each.device.id not in known):
        twins = [other for other in chosen.values() if other.device.id == each.device.id]
        if first := chosen.get(each.boot):
            say(f"{each.target.label} is the same device as {first.target.label}, and is left out.")
            campaign.store.remember(campaign.name, each.target.label)
        elif twins:
            cause = f"it has the id of another device, {twins[0].target.label}"
            errors.append(CipherclockError(each.target.label, cause, each.to_get_own_id))
        else:
            chosen[each.boot] = each
    return list(chosen.values())


def measure_one(campaign: Campaign, station: Station) -> None:
    interrupt = threading.Event()
    with _alone_on(station, interrupt), progress.display() as rows:
        _Measurer(campaign, station, rows, interrupt).run(Outcome())


@contextmanager
def _stopping_by(interrupt: threading.Event) -> Iterator[None]:
    """The first signal asks the devices to stop; the second gives up on them."""

    def handle(*_: object) -> None:
        if interrupt.is_set():
            raise KeyboardInterrupt
        interrupt.set()

    earlier = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def _alone_on(station: Station, interrupt: threading.Event) -> Iterator[None]:
    # Its id outlasts a reboot, and its boot is the same over adb and in Termux.
    with (
        _holding(station.device.id, station, interrupt),
        _holding(station.boot, station, interrupt),
    ):
        yield


@contextmanager
def _holding(name: str, station: Station, interrupt: threading.Event) -> Iterator[None]:
    path = resources.data() / "locks" / f"{name}.lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    lock, said = FileLock(path), False
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            if interrupt.is_set():
                raise CipherclockError(station.label, "interrupted", "Run again.") from None
            if not said:
                say(f"{station.label}: waiting for another cipherclock that is measuring on it")
            said = True
    try:
        yield
    finally:
        lock.release()


class _Measurer:
    def __init__(
        self, campaign: Campaign, station: Station, rows: Progress, interrupt: threading.Event
    ) -> None:
        self._campaign = campaign
        self._station = station
        self._rows = rows
        self._interrupt = interrupt
        self._log = campaign.store.log(campaign.name, station.device.id)
        self._owner = campaign.store.owner()
        self._steps: list[steps.Step] = []
        # What an earlier run could not do for a passing reason is tried once more.
        self._stale = {each.line.identity for each in self._log.read()[1] if each.is_transient}

    @property
    def _keys(self) -> list[Key]:
        return [key for step in self._steps for key in step.keys]

    def run(self, outcome: Outcome) -> None:
        station, campaign = self._station, self._campaign
        campaign.store.require_same_device(station.device, station.label, station.to_get_own_id)
        self._steps = campaign.schedule(station)
        campaign.store.remember(campaign.name, station.target.label)
        self._measure_steps()
        if campaign.suite.precision and not self._interrupt.is_set():
            added = precision.added_steps(campaign, station, self._log, self._steps)
            if added:
                series = len({step.planned for step in added})
                say(f"{station.label}: {series} series get more rounds, to narrow their intervals")
                self._steps += added
                self._measure_steps()
        outcome.attached[station.device.id] = set(self._keys)

    def _measure_steps(self) -> None:
        station, campaign = self._station, self._campaign
        work = msgspec.json.encode([campaign.name, station.device.id, self._keys])
        own_job = f"{self._owner}-{hashlib.sha256(work).hexdigest()[:12]}"
        for job in station.jobs():
            if job == own_job:
                say(f"{station.label}: collecting the job that an earlier run left")
                self._follow(job, self._remaining())
            elif job.startswith(f"{self._owner}-"):
                station.stop(job)
                self._follow(job, [])
            else:
                self._collect_for_run(job)
        left = self._remaining()
        self._keep_plan(left)
        self._announce(left)
        if not left or self._interrupt.is_set():
            preparation.restore(station)
            return
        self._foretell_energy(left)
        kept = steps.needed_files(self._steps)
        station.install(steps.needed_files(left))
        with preparation.prepared(station, steps.needed_files(left)) as refused:
            if refused:
                self._steps = steps.ruled_out(self._steps, self._finished(), refused)
                self._log.keep(KeptPlan.of(self._keys, campaign.request))
                if not (left := self._remaining()):
                    return
            is_android = bool(station.device.android_sdk)
            station.start(
                own_job,
                steps.render(left, campaign.suite, campaign.name, campaign.seed, is_android),
            )
            collector = self._follow(own_job, left)
        station.clean(keep=kept)
        if left := self._remaining():
            raise self._stopped(collector, sum(len(step.keys) for step in left))

    def _stopped(self, collector: Collector, count: int) -> CipherclockError:
        label = self._station.label
        if collector.lacks_fixed_performance:
            return CipherclockError(
                label,
                "it refused fixed performance mode, which needs adb and its maker's support",
                "Remove `fixed_performance` from the suite.",
            )
        trouble = f": {collector.trouble}" if collector.trouble else ", as after a reboot"
        remedy = _UNSTARTED if collector.has_unstarted else "Run again to resume"
        may_be_cable = self._station.device.android_sdk and not collector.trouble
        return CipherclockError(
            label,
            f"it stopped with {count} measurements to go{trouble}",
            f"{remedy}; nothing measured is lost. {notices.KEEP_ADBD if may_be_cable else ''}",
        )

    def _foretell_energy(self, left: list[steps.Step]) -> None:
        """Now, since the computer hears nothing more once the cable is pulled."""
        experiments = (step.planned.experiment for step in left if step.program)
        windows_s = [each.window_s for each in experiments if isinstance(each, Energy)]
        if not windows_s or not self._station.device.android_sdk:
            return
        if trouble := gauge.of(self._station).trouble(min(windows_s)):
            warn(f"{self._station.label}: {trouble}")

    def _collect_for_run(self, job: str) -> None:
        """Nothing else would come for what an abandoned `cipherclock run` left."""
        for run in unfinished.runs():
            if job.startswith(f"{run.store.owner()}-"):
                self._station.stop(job)
                collector = Collector(self._station, run.store, job, self._campaign.patience_s)
                collector.follow(self._interrupt, lambda _: math.inf)
                say(
                    f"{self._station.label}: collected what an unfinished run left, into "
                    f"{run.out}. `cipherclock analyze` reads that folder."
                )

    def _finished(self) -> set[Key]:
        return {each.key for each in self._log.read()[1] if each.line.identity not in self._stale}

    def _remaining(self) -> list[steps.Step]:
        return steps.remaining(self._steps, self._finished())

    def _keep_plan(self, left: list[steps.Step]) -> None:
        """Before anything is measured again, says why, and where the earlier results are."""
        stored, results = self._log.read()
        history.plans(self._log, stored, results)
        counts, replaced = history.reasons_to_repeat(left, results)
        for reason, count in counts.most_common():
            say(f"{self._station.label}: measuring {count} again, because {reason}.")
        if replaced:
            path = history.set_aside(self._log, self._station.device, replaced)
            say(f"The earlier results stay in {path}, which `analyze` and `compare` read.")
        self._log.keep(KeptPlan.of(self._keys, self._campaign.request))

    def _announce(self, left: list[steps.Step]) -> None:
        estimates_s = self._estimates_s(left)
        reused = len(self._keys) - len(estimates_s)
        parts = [f"reusing {reused} of {len(self._keys)} measurements"] if reused else []
        if left:
            parts.append(
                f"taking {len(estimates_s)} measurements in about "
                f"{duration(sum(estimates_s.values()))}"
            )
        device = self._station.device
        hint = self._campaign.afresh if reused else ""
        say(f"{device.name} ({device.kind}): {', '.join(parts)}. {hint}".strip())

    def _follow(self, job: str, left: list[steps.Step]) -> Collector:
        collector = Collector(self._station, self._campaign.store, job, self._campaign.patience_s)
        label = self._station.label
        row = progress.Row(self._rows, label, self._estimates_s(left)) if left else None
        collector.follow(self._interrupt, row.finish if row else lambda _: math.inf)
        return collector

    def _estimates_s(self, left: list[steps.Step]) -> dict[Key, float]:
        """Each measurement's time, with its share of the waits."""
        own = {key: step.planned.estimate_s(key.size_bytes) for step in left for key in step.keys}
        is_android = bool(self._station.device.android_sdk)
        stretch = steps.estimate_s(left, self._campaign.suite, is_android) / (
            sum(own.values()) or 1
        )
        return {key: stretch * work_s for key, work_s in own.items()}
