"""Which of a device's stored results make up its campaign, after suites and payloads changed."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

from cipherclock.common import files
from cipherclock.common.console import say, warn
from cipherclock.device.job.steps import Step
from cipherclock.measure.campaign import Campaign
from cipherclock.plan import plan, protocol, rounds
from cipherclock.raw.facts import Device
from cipherclock.raw.lines import Line
from cipherclock.raw.results import Key, Result, Setting, without_retried
from cipherclock.raw.schema import Case, End, Exit, Launch, Route, Unsupported
from cipherclock.raw.store import KeptPlan, Log

# A launch's record keeps only the hash of these.
_OTHER_CHANGES = "their experiment, folder, files or JVM options changed"


def plans(log: Log, stored: Sequence[Line], results: Sequence[Result]) -> list[KeptPlan]:
    """A device's plans, oldest first. If none was kept, a finished one is worked out and kept."""
    ended = {line.record.run for line in stored if isinstance(line.record, End)}
    if not log.plans and results and results[-1].run.run in ended:
        log.keep(KeptPlan.of(_latest(results)))
    return log.plans


def _latest(results: Sequence[Result]) -> Iterator[Key]:
    """The results of each series under the last program, protocol and setting that it had."""

    def launched_together(result: Result) -> Hashable:
        launch = result.launch
        # A continuous load has a launch for each size.
        if isinstance(launch, Launch):
            return launch.series, result.size_bytes if launch.window_s else None
        return launch.series, launch.reason

    def made_by(result: Result) -> Hashable:
        return result.key.program_sha256, result.key.protocol_id, result.setting

    last = {launched_together(each): made_by(each) for each in results}
    return (each.key for each in results if made_by(each) == last[launched_together(each)])


def of_absent(
    campaign: Campaign,
    stated_rounds: int | None,
    device: Device,
    kept: Sequence[KeptPlan],
    locked_id: str,
    results: Sequence[Result],
) -> set[Key]:
    """What to expect of a device that is away: its own plan, unless its user asks for another.

    Its own is the one in campaign.lock, though it may have had later ones in other commits.
    """
    wanted = [each for each in results if _is_of_today(each, campaign)]
    had = {result.key for result in wanted}
    others = {result.key for result in results} - had
    kept = [each for each in kept if each.keys.isdisjoint(others)]
    kept.sort(key=lambda each: each.id == locked_id)
    locked = kept[-1].keys if kept else set()
    asked = _asked_today(campaign, device, sorted(wanted, key=lambda each: each.key in locked))
    # A plan that an upgrade brought, and that was broken off, does not undo the one before it.
    finished = [
        each for each in kept if each.request in ("", kept[-1].request) and each.keys <= had
    ]
    if not finished:
        return asked
    own = finished[-1]
    asks_for_more = stated_rounds and stated_rounds > max(key.round for key in own.keys)
    if asks_for_more or own.request not in ("", campaign.request):
        return asked
    if own != kept[-1]:
        warn(
            f"{device.name} is not attached, and was being measured again or further. Its results "
            "are the earlier, complete ones; attach it to finish the new ones."
        )
    elif not asked <= had:
        say(f"{device.name}: its results follow the plan that it was measured under, not today's.")
    return {key for key in own.keys if key.round <= (stated_rounds or key.round)}


def _is_of_today(result: Result, campaign: Campaign) -> bool:
    """Whether it is of the seed, and of the user's own sources, that the study has now."""
    launch = result.launch
    own = campaign.suite.own_libraries.get(launch.series.library)
    is_edited = own and isinstance(launch, Launch) and not launch.build.endswith(own.description)
    return result.setting.allows(campaign.seed) and not is_edited


def _asked_today(campaign: Campaign, device: Device, results: Sequence[Result]) -> set[Key]:
    """Today's plan, with the last program and setting that the device had for each part of it."""
    keys = [each.key for each in results]
    last = {(key.series, key.protocol_id): (key.program_sha256, key.setting) for key in keys}
    planned = plan.for_device(campaign.suite, device)
    wanted: set[Key] = set()
    for each, own in rounds.of(planned, campaign.suite.rounds).items():
        protocol_id = protocol.id_of(each)
        program, setting = last.get((each.series, protocol_id), ("", Setting()))
        made = each.series, program, protocol_id, setting
        wanted |= {Key(*made, number, size) for number in own for size in each.sizes_bytes}
    return wanted


def set_aside(log: Log, device: Device, replaced: Collection[Key]) -> Path:
    """Copies the last plan that has any of these results to a file that `analyze` reads."""
    stored, results = log.read()
    having = [each.keys for each in log.plans if not each.keys.isdisjoint(replaced)]
    keys = having[-1] if having else set(_latest(results))
    content = content_behind([each for each in results if each.key in keys], stored)
    name = f"{device.name}-{hashlib.sha256(content).hexdigest()[:8]}.jsonl"
    files.write_atomically(log.path.parent / "earlier" / name, content)
    return log.path.parent / "earlier" / name


def current(log: Log) -> bytes:
    """The lines of the last plan that the device finished, or else of its latest results."""
    stored, results = log.read()
    had = {result.key for result in results}
    finished = [each.keys for each in log.plans if each.keys <= had]
    keys = finished[-1] if finished else set(_latest(results))
    return content_behind([each for each in without_retried(results) if each.key in keys], stored)


def failed_checks(results: Sequence[Result], keys: Collection[Key]) -> list[Result]:
    """These cases' failed output checks in rounds, protocols or seeds that are no longer asked."""

    def code(key: Key) -> Hashable:
        answers = protocol.answers_in(key.protocol_id)
        return key.series, key.program_sha256, key.setting.system_id, key.size_bytes, answers

    asked = set(map(code, keys))
    failed = (each for each in results if each.failed_output_check)
    return [each for each in failed if each.key not in keys and code(each.key) in asked]


def content_behind(
    results: Sequence[Result], stored: Sequence[Line], singly: Sequence[Result] = ()
) -> bytes:
    """The lines of these results' launches, and of all else that their runs recorded.

    The results in `singly` come without the other cases of their launches.
    """
    single = {
        (each.launch.run, seq) for each in singly for seq in (each.launch.seq, each.line.record.seq)
    }
    launches = {(result.launch.run, result.launch.step) for result in results}
    runs = {run for run, _ in launches | single}
    return b"".join(
        line.content + b"\n"
        for line in stored
        if (
            (line.record.run, line.record.step) in launches or line.identity in single
            if isinstance(line.record, Launch | Unsupported | Case | Exit)
            else line.record.run in runs
        )
    )


def reasons_to_repeat(
    left: Sequence[Step], results: Sequence[Result]
) -> tuple[Counter[str], set[Key]]:
    """How many measurements each reason brings back, and the results that they replace."""
    latest = {(each.key.series, each.key.round, each.size_bytes): each for each in results}
    sizes_bytes: defaultdict[str, set[int]] = defaultdict(set)
    for each in results:
        sizes_bytes[each.key.protocol_id].add(each.size_bytes)
    counts: Counter[str] = Counter()
    replaced = set()
    for step in left:
        for key in step.keys if step.program else ():
            earlier = latest.get((key.series, key.round, key.size_bytes))
            if earlier and earlier.key == key:
                counts[f"of this fault last time: {earlier.reason}"] += 1
            elif earlier and isinstance(launch := earlier.launch, Launch):
                changes = [
                    *_changes(step, key, earlier.run.version, launch, sizes_bytes[launch.protocol]),
                    *_changes_of_setting(earlier.setting, key),
                ]
                counts[", and ".join(changes) or _OTHER_CHANGES] += 1
                replaced.add(earlier.key)
    return counts, replaced


def _changes_of_setting(earlier: Setting, key: Key) -> Iterator[str]:
    if earlier.system_id not in ("", key.setting.system_id):
        is_native = key.series.route == Route.NATIVE
        parts = "system or hardware" if is_native else "Java runtime, system or hardware"
        yield f"the device's {parts} changed"
    if not earlier.allows(key.setting.seed):
        yield f"the seed went from {earlier.seed} to {key.setting.seed}"


def _changes(
    step: Step, key: Key, version: str, earlier: Launch, sizes_bytes: set[int]
) -> Iterator[str]:
    if key.program_sha256 != earlier.program_sha256:
        since = (
            "" if version == metadata.version("cipherclock") else f" since cipherclock {version}"
        )
        yield f"their program changed{since}"
    for name in protocol.TIMING_FIELDS:
        before, now = earlier.timing.get(name), getattr(step.planned.timing, name)
        if before is not None and before != now:
            yield f"{name} went from {before:g} to {now:g}"
    if key.protocol_id != earlier.protocol and sizes_bytes != set(step.planned.sizes_bytes):
        yield "the sizes in their launch changed"
