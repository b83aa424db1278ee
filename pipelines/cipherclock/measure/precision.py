"""The rounds that a suite's `precision` adds, once the planned ones are measured.

They are worked out once, from the planned rounds alone, so that a resumed run decides alike.
Stopping as soon as an interval looks narrow would favour intervals that are narrow by chance.
"""

import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cipherclock.common.console import warn
from cipherclock.device.job.steps import Step
from cipherclock.device.station import Station
from cipherclock.measure import history
from cipherclock.measure.campaign import Campaign
from cipherclock.plan.planned import Planned
from cipherclock.plan.suite import MAX_ROUNDS
from cipherclock.raw.lines import Line
from cipherclock.raw.results import Result
from cipherclock.raw.schema import Exit, Series
from cipherclock.raw.store import Log

# Where the budget is short, the aim is loosened in steps of this much until it fits.
_LOOSER = 1.05


class Margin(NamedTuple):
    """The two parts of a time's margin of error, on logarithms. They add as squares."""

    of_launches: float
    of_campaigns: float
    """From the variance between campaigns, which no number of launches narrows."""


class FirstStage(NamedTuple):
    """What the planned rounds showed of one series."""

    rounds: int
    margin: Margin
    launch_s: float

    def further_rounds(self, aim: float) -> int:
        of_launches, of_campaigns = self.margin
        # Once the launches' part is half of the campaigns', more of them gain next to nothing.
        room = max(math.log1p(aim) ** 2 - of_campaigns**2, (of_campaigns / 2) ** 2)
        return max(0, math.ceil(self.rounds * of_launches**2 / room) - self.rounds)


def added_steps(
    campaign: Campaign, station: Station, log: Log, planned: Sequence[Step]
) -> list[Step]:
    """The launches that narrow the intervals to the suite's `precision`, within its budget."""
    wanted, (stored, results) = campaign.suite.precision, log.read()
    assert wanted
    keys = {key for step in planned for key in step.keys}
    results = [each for each in results if each.key in keys]
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as copy:
        Path(copy.name).write_bytes(history.content_behind(results, stored))
        margins = _margins(Path(copy.name))
    spent_s, counts = _spent_s(results, stored), Counter(step.planned for step in planned)
    first = {
        each: FirstStage(count, margins[each.series], spent_s[each.series] / count)
        for each, count in counts.items()
        if each.series in margins and not each.unsupported
    }
    last = max(step.round for step in planned)
    left_s = campaign.suite.budget_s - sum(spent_s.values())
    more, aim = further_rounds(first, wanted, left_s, MAX_ROUNDS - last)
    if aim > wanted:
        warn(
            f"{station.label}: ±{100 * wanted:g}% does not fit into budget_s, so the widest "
            f"intervals will be about ±{100 * aim:.1f}%. Raise budget_s in the suite."
        )
    rounds = {each: range(last + 1, last + 1 + count) for each, count in more.items()}
    scheduled = campaign.steps_of(rounds, station)
    return [replace(step, added=True) for step in scheduled]


def further_rounds(
    first: Mapping[Planned, FirstStage], aim: float, left_s: float, most: int
) -> tuple[dict[Planned, int], float]:
    """Stein's rule, for the closest aim that there is time for. Returns that aim too."""
    while True:
        more = {
            planned: count for planned, each in first.items() if (count := each.further_rounds(aim))
        }
        cost_s = sum(count * first[planned].launch_s for planned, count in more.items())
        if not more or (cost_s <= left_s and max(more.values()) <= most):
            return more, aim
        aim *= _LOOSER


def _margins(raw: Path) -> dict[Series, Margin]:
    """The margin of error of each series in a raw run, at the size where it is widest."""
    # Imported late: only a suite that asks for a precision needs them while measuring.
    import numpy as np

    from cipherclock.tidy import tidy
    from cipherstats import Results
    from cipherstats.core.keys import ORDINARY

    summary = Results.of(tidy.load([raw]).samples).summary
    whole, plain = (
        np.log(summary[name] / summary["time_ns"])
        for name in ("time_ns_high", "time_ns_plain_high")
    )
    rows = summary.assign(
        of_launches=plain,
        of_campaigns=np.sqrt(np.maximum(whole**2 - plain**2, 0)),
        variant=summary["variant"].astype("str").replace(ORDINARY, ""),
    )
    return {
        Series(*(row[name] for name in Series.__struct_fields__)): Margin(
            row["of_launches"], row["of_campaigns"]
        )
        for row in rows[np.isfinite(whole)].sort_values("of_launches").to_dict("records")
    }


def _spent_s(results: Sequence[Result], stored: Sequence[Line]) -> dict[Series, float]:
    series = {(each.launch.run, each.launch.step): each.launch.series for each in results}
    spent_s: defaultdict[Series, float] = defaultdict(float)
    for record in (line.record for line in stored):
        if isinstance(record, Exit) and (own := series.get((record.run, record.step))):
            spent_s[own] += record.elapsed_ns / 1e9
    return spent_s
