"""In which rounds each series is launched, and which launches of a round are interleaved."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from cipherclock.catalogue.purposes import PURPOSE_OF
from cipherclock.plan.planned import Planned
from cipherclock.plan.timing import Timing
from cipherclock.raw.schema import Route

USUAL = 5
# Brief launches come at least three times as often, and often enough to last this long: launches
# that lie close together agree with each other, and not with those of a minute later.
_FEWEST_TIMES, _MOST_TIMES = 3, 12
_SPREAD_S = 22
# Interleaved launches are alive together, and phones have little memory.
_MOST_PROCESSES, _MOST_RUNTIMES = 16, 3
_MOST_BUFFER_BYTES = 256 << 20
# Three inputs, the output, and one more of each for a check or a file.
_BUFFERS_PER_CASE = 6


def of(plan: Sequence[Planned], stated: int | None) -> dict[Planned, range]:
    """The rounds in which each series is launched; `stated` is the suite's number of them."""
    # At the usual timing, so that a setting of the protocol changes nothing but itself.
    brief = [
        replace(each, timing=Timing()) for each in plan if each.is_brief and not each.unsupported
    ]
    if stated or not brief:
        return dict.fromkeys(plan, range(1, (stated or USUAL) + 1))
    round_s = sum(each.estimate_s(size) for each in brief for size in each.sizes_bytes)
    times = min(max(int(_SPREAD_S / round_s / USUAL), _FEWEST_TIMES), _MOST_TIMES)
    every, some = range(1, USUAL * times + 1), range((times + 1) // 2, USUAL * times + 1, times)
    return {each: every if each.is_brief and not each.unsupported else some for each in plan}


def estimate_s(rounds: dict[Planned, range]) -> float:
    return sum(
        len(own) * planned.estimate_s(size_bytes)
        for planned, own in rounds.items()
        for size_bytes in planned.sizes_bytes
    )


def interleaved_groups(plan: Sequence[Planned]) -> Iterator[list[Planned]]:
    """The groups of launches whose times will be compared, in the order of the plan."""
    comparisons: defaultdict[Hashable, dict[str, list[Planned]]] = defaultdict(dict)
    for each in plan:
        comparisons[_comparison(each)].setdefault(each.series.algorithm, []).append(each)
    for by_algorithm in comparisons.values():
        group: list[Planned] = []
        for libraries in by_algorithm.values():
            # The libraries of one algorithm are parted only if they do not fit by themselves.
            for joining in [libraries] if _fit(libraries) else ([each] for each in libraries):
                if group and not _fit([*group, *joining]):
                    yield group
                    group = []
                group = [*group, *joining]
        yield group


def is_interleaved(planned: Planned) -> bool:
    """Whether the runner times its batches one by one, choosing each moment even if it is alone."""
    timing = planned.timing
    # An experiment studies its own conditions, and the runner cannot talk to an app.
    is_apart = planned.unsupported or planned.experiment or planned.series.route == Route.APK
    return timing.turns and not (is_apart or timing.pause_ms or timing.rest_ms)


def _comparison(planned: Planned) -> Hashable:
    if not is_interleaved(planned):
        return planned
    series = planned.series
    work = (series.algorithm, series.operation)
    purpose = PURPOSE_OF.get(work, work)
    return purpose, series.scope, series.core, series.variant, planned.sizes_bytes


def _fit(group: Sequence[Planned]) -> bool:
    # Native code holds one size at a time, and a runtime all of them.
    held_bytes = sum((sum if each.is_java else max)(each.sizes_bytes) for each in group)
    argon2_bytes = sum(1024 * each.algorithm.memory_kib for each in group)
    return (
        len(group) <= _MOST_PROCESSES
        and sum(each.is_java for each in group) <= _MOST_RUNTIMES
        and _BUFFERS_PER_CASE * held_bytes + argon2_bytes <= _MOST_BUFFER_BYTES
    )
