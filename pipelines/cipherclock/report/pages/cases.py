"""Every case of a campaign in one table: ordinary, of an experiment, or without a result."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from cipherclock.report.pages.data import Campaign
from cipherstats.comparisons import crossing
from cipherstats.core import labels
from cipherstats.core.keys import CASE, ENDS, KEY, TASK, as_text
from cipherstats.experiments import app_costs, energy
from cipherstats.present import views
from cipherstats.present.wording import with_unit
from cipherstats.timing import groups
from cipherstats.timing.summary import case_times, launch_medians

_TIMES = [f"time_ns{end}" for end in ENDS]
_LAUNCH = [*CASE, "launch"]
# These time a load as it ran, since what disturbs it is their subject.
_LOADS = ("soak", "preheat", "time-of-day", "energy")


class Cases(NamedTuple):
    table: pd.DataFrame
    """A row for each case. Its `note` is what an experiment found, or why there is no time."""
    launches: pd.DataFrame
    """The times that those of `table` are the means of."""


def every(campaign: Campaign) -> Cases:
    results, tried = campaign.results, campaign.tidy.read("cases", [*CASE, "experiment"])
    batches = as_text(campaign.tidy.read("experiment_samples"))
    batches = batches[~_is_among(batches, results.summary)]
    paired = crossing.launches(batches)
    overheads = crossing.overheads(paired)
    providers = launch_medians(batches[batches["arm"] == "provider"])
    loads = groups.mean_times(batches[batches["experiment"].isin(_LOADS)], _LAUNCH)
    timed = [
        results.summary.assign(**views.cycles(results.summary)),
        overheads[[*CASE, "launches", *_TIMES]],
        *(case_times(each, results.thresholds) for each in (providers, loads)),
    ]
    table = views.rates(pd.concat(map(as_text, timed), ignore_index=True))
    named = as_text(tried.drop_duplicates(CASE))
    table = table.merge(named, how="outer", on=CASE).fillna({"experiment": ""})
    # There only days are repetitions, and launches are not.
    ends = table.filter(regex="_(low|high)$").columns
    table.loc[table["experiment"] == "time-of-day", ends] = math.nan
    notes = pd.concat(_notes(campaign, overheads)).groupby(CASE)["note"].agg("; ".join)
    table = table.join(notes.map(labels.printable), on=CASE)
    launches = (
        as_text(each[[*_LAUNCH, "time_ns"]]).astype({"launch": "str"})
        for each in (results.launches, paired, providers, loads)
    )
    return Cases(_in_order(table), pd.concat(launches))


def _is_among(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    own, theirs = (pd.MultiIndex.from_frame(each[CASE]) for each in (rows, others))
    return pd.Series(own.isin(theirs), rows.index)


def _notes(campaign: Campaign, overheads: pd.DataFrame) -> Iterator[pd.DataFrame]:
    def noted(table: pd.DataFrame, words: Callable[[labels.Row], str]) -> pd.DataFrame:
        return as_text(table[CASE]).assign(note=[*map(words, table.to_dict("records"))])

    def stated(table: pd.DataFrame, what: str, column: str) -> pd.DataFrame:
        known = table.dropna(subset=column)
        return noted(known, lambda row: f"{what} {labels.quantity(row, column)}")

    tried = campaign.tidy.read("cases", [*CASE, "status", "reason"])
    costs = campaign.tidy.read("app_costs")
    missing = tried[tried["status"] != "measured"].drop_duplicates([*CASE, "status"])
    yield noted(missing, lambda row: f"{row['status']}: {row['reason']}")
    yield noted(overheads, _crossing)
    yield noted(campaign.results.heat, _soak)
    yield noted(energy.estimates(campaign.tidy.read("energy_windows")), _energy)
    yield stated(app_costs.first_calls(costs), "the first call takes", "first_ns")
    yield stated(app_costs.memory(costs), "added memory", "memory_bytes")
    yield stated(single := app_costs.single_calls(costs), "the median call takes", "median_ns")
    yield stated(single, "the 99th percentile", "p99_ns")
    yield noted(
        app_costs.threads(costs).query("threads > 1"),
        lambda row: f"{row['threads']} threads give {with_unit(row, 'speedup', ' times')} the rate",
    )
    yield noted(
        groups.of(costs, "code-size").drop_duplicates(CASE),
        lambda row: f"added code {labels.quantity(row, 'code_bytes')} ({row['code_basis']})",
    )


def _crossing(row: labels.Row) -> str:
    if row["overhead_ns_low"] <= 0:
        return f"noise hides the crossing: {labels.quantity(row, 'overhead_ns')}"
    return f"the crossing adds {labels.quantity(row, 'overhead_ns')}"


def _soak(row: labels.Row) -> str:
    if row["verdict"] == "too short":
        return "too short to tell whether heat slows it"
    return f"{row['verdict']}: sustained {with_unit(row, 'sustained', '%', 100)} of its early rate"


def _energy(row: labels.Row) -> str:
    found = row["outcome"]
    if found == "resolved":
        found = with_unit(row, "joules_per_operation", " µJ", 1e6)
    return f"{row['method'] or 'energy'}: {found}"


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Those with a time first; then what is in use today, and of that a phone's."""
    tasks = table[TASK].drop_duplicates()
    records = tasks.to_dict("records")
    order = sorted(
        range(len(records)),
        key=lambda at: (labels.interest(records[at]), records[at]["kind"] != "phone"),
    )
    ranked = table.merge(tasks.take(order).assign(rank=range(len(order))))
    ranked["lacks_time"] = ranked["time_ns"].isna()
    return ranked.sort_values(["lacks_time", "rank", *KEY, "size_bytes"], ignore_index=True)
