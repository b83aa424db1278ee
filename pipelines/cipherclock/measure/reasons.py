"""Why a case that the store already holds is measured again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib import metadata

from cipherclock.device.job.steps import Step
from cipherclock.plan import protocol
from cipherclock.raw.results import Key, Result
from cipherclock.raw.schema import Launch

# A launch's record keeps only the hash of these.
_OTHER_CHANGES = "their experiment, folder, files or JVM options changed"


def of(left: Sequence[Step], results: Sequence[Result]) -> tuple[Counter[str], set[Key]]:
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
                changes = _changes(
                    step, key, earlier.run.version, launch, sizes_bytes[launch.protocol]
                )
                counts[", and ".join(changes) or _OTHER_CHANGES] += 1
                replaced.add(earlier.key)
    return counts, replaced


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
