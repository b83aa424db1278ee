"""How long a device may wait to cool, and how long a job therefore takes on a phone.

A wait is earned by work, so that no campaign of short rounds is spent waiting. runner/waits.c
keeps the account.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cipherclock.plan.planned import Planned, WaitStep, timed
from cipherclock.plan.suite import Suite

# A continuous load is there to study heat, so it must begin cool whatever came before it.
_WAIT_PER_LOAD = 4
# As native/calibration.c: where there is a governor, each process waits for its clock to settle.
_SETTLE_S = 0.025

Launch = tuple[Planned, int, Sequence[int]]
"""A series, its round, and its sizes in bytes."""


def step_before(planned: Planned, suite: Suite, is_first: bool) -> WaitStep:
    """The runner's step that waits for the device to cool before this launch."""
    limits = suite.cool_down
    granted_s = _granted_s(planned) + is_first * _after_probe_s(suite)
    numbers = (limits.margin_c, limits.ceiling_c, limits.share, granted_s)
    return timed("cool", "cool", limits.limit_s, *(f"{each:g}" for each in numbers))


def on_a_phone_s(launches: Iterable[Launch], suite: Suite) -> float:
    """What a phone adds to the time of these launches, if it is warm whenever it may wait."""
    limits, added_s = suite.cool_down, 0.0
    by_round: defaultdict[int, list[tuple[Planned, Sequence[int]]]] = defaultdict(list)
    for planned, round_number, sizes_bytes in launches:
        if not planned.unsupported:
            by_round[round_number].append((planned, sizes_bytes))
    earned_s = _after_probe_s(suite)
    for _, own in sorted(by_round.items()):
        # The order is drawn later, and changes the sum little.
        for at, (planned, sizes_bytes) in enumerate(sorted(own, key=_is_load)):
            if at == 0 or planned.load_window_s:
                added_s += min(limits.limit_s, earned_s + _granted_s(planned))
                earned_s = 0
            settle_s = 0 if planned.is_java else _SETTLE_S
            added_s += settle_s
            earned_s += limits.share * (settle_s + sum(map(planned.estimate_s, sizes_bytes)))
    return added_s + suite.sensors.probe_s if by_round else 0


def _is_load(launch: tuple[Planned, Sequence[int]]) -> bool:
    return launch[0].load_window_s > 0


def _granted_s(planned: Planned) -> float:
    if not planned.load_window_s:
        return 0
    return _WAIT_PER_LOAD * sum(map(planned.estimate_s, planned.sizes_bytes))


def _after_probe_s(suite: Suite) -> float:
    return _WAIT_PER_LOAD * suite.sensors.probe_s
