"""Sentences computed from result tables, one per device, so that devices are never ranked."""

from collections.abc import Callable

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import IMPLEMENTATION, NO_PHONES, TASK, as_text
from cipherstats.core.labels import count
from cipherstats.core.names import written
from cipherstats.present import views
from cipherstats.present.wording import amount, doing, in_turn, joined, library, sentences


def _per_device(if_empty: str) -> Callable[[Callable[..., str]], Callable[..., list[str]]]:
    """Make a sentence for each device, of a function that words one device's rows."""

    def decorate(sentence: Callable[..., str]) -> Callable[..., list[str]]:
        return lambda table, *more: sentences(table, lambda rows: sentence(rows, *more), if_empty)

    return decorate


@_per_device("No device took part.")
def devices(rows: pd.DataFrame) -> str:
    row = rows.iloc[0]
    facts = [row[name] for name in ("model", "cpu", "system") if pd.notna(row[name]) and row[name]]
    warning = "" if row["kind"] not in NO_PHONES else " Its results are not a phone's."
    return f"{', '.join(dict.fromkeys(facts)) or 'no description'}.{warning}"


@_per_device("No case was planned. Samples imported from a table have no plan.")
def status(counts: pd.DataFrame) -> str:
    """From `views.status_counts`."""
    measured, unsupported, failed = counts[["measured", "unsupported", "failed"]].sum()
    if not unsupported and not failed:
        return f"every case was measured, {measured:,} in all."
    return (
        f"of {count(measured + unsupported + failed, 'case')}, {amount(measured)} got a time, "
        f"{amount(unsupported)} had no support, and {amount(failed)} failed in one launch or more."
    )


@_per_device("No launch was measured.")
def steadiness(launches: pd.DataFrame) -> str:
    """From `warmup_labels`."""
    found = launches["label"].value_counts().to_dict()
    unknown = f"; {found['unknown']:,} had too few samples to tell" if "unknown" in found else ""
    return (
        f"{found.get('steady', 0):,} of {count(len(launches), 'launch', 'launches')} held steady, "
        f"{amount(found.get('warming', 0))} sped up while measured and "
        f"{amount(found.get('slowing', 0))} slowed down{unknown}. "
        f"The time is an outlier in {amount(launches['unlike'].sum())} of them."
    )


@_per_device("No sample says whether it changed core or spanned a sleep.")
def disturbances(counts: pd.DataFrame) -> str:
    """From `views.disturbances`."""
    samples, moved, slept = counts[["samples", "moved", "slept"]].sum()
    return (
        f"of {count(samples, 'batch', 'batches')}, {amount(moved)} changed core and "
        f"{amount(slept)} spanned a sleep."
    )


@_per_device("No case was measured.")
def conditions(summary: pd.DataFrame) -> str:
    """From `Results.summary`."""
    known = summary.dropna(subset="undisturbed")
    if known.empty:
        return "all batches count, as the work waits or the runs have no calibration loop."
    slower = (known["time_all_ns"] / known["time_ns"]).median() - 1
    marks = known.loc[known["marks"] != "", "marks"].str.split(", ").explode().value_counts()
    tally = joined([f"“{mark}” is on {number:,}" for mark, number in marks.items()])
    return (
        f"in the median case, {known['undisturbed'].median():.0%} of batches were undisturbed, and "
        f"the time from all batches, at the clocks that they had, is {abs(slower):.1%} "
        f"{'shorter' if slower < 0 else 'longer'}. "
        f"Of {count(len(known), 'case')}, " + (f"the mark {tally}." if tally else "none is marked.")
    )


def clocks(summary: pd.DataFrame) -> str:
    """The clocks at which the times of `Results.summary` hold; empty if none was measured."""
    found = sorted(summary["clock_mhz"].dropna().round().unique())
    ends = dict.fromkeys(f"{each:,.0f}" for each in (*found[:1], *found[-1:]))
    return f"{' to '.join(ends)} MHz" if ends else ""


@_per_device("No case was measured.")
def cycles(summary: pd.DataFrame) -> str:
    """From `views.cycles`."""
    known = summary.dropna(subset="cycles")
    if known.empty:
        return "no case has cycles. They need a measured clock, and work that does not wait."
    bulk = known.dropna(subset="cycles_per_byte")
    column, unit = ("cycles_per_byte", "cycles per byte") if len(bulk) else ("cycles", "cycles")
    rows = views.headline(bulk if len(bulk) else known).to_dict("records")
    first, *rest = (f"{labels.quantity(row, column)} in {library(row)}" for row in rows)
    sources = {"counter": "the CPU's counter", "clock": "the measured clock"}
    source = " and ".join(sources[name] for name in sorted({row["cycles_source"] for row in rows}))
    task = f"{doing(rows[0])} with {written(rows[0]['algorithm'])}"
    return f"{task}, the {unit} are {joined([first, *rest])}. They come from {source}."


def findings(headline: pd.DataFrame, summary: pd.DataFrame) -> list[str]:
    """From `views.headline`, and the summary that it is part of."""

    def span(rows: pd.DataFrame) -> str:
        records = rows.to_dict("records")
        ends = [f"{_value(row, 'time_ns')} in {library(row)}" for row in (records[0], records[-1])]
        times = f"from {ends[0]} to {ends[1]}" if len(rows) > 1 else ends[0]
        return f"{doing(records[0])}, {written(records[0]['algorithm'])} takes {times}."

    def sentence(rows: pd.DataFrame) -> str:
        own = summary[summary["device"] == rows["device"].iloc[0]]
        spans = (span(task) for _, task in rows.groupby(TASK, sort=False))
        margin = (own["time_ns_high"] / own["time_ns"] - 1).dropna()
        precision = f"the median margin of error is {margin.median():.1%}" if len(margin) else ""
        algorithms = count(own["algorithm"].nunique(), "algorithm")
        libraries = count(own["library"].nunique(), "library", "libraries")
        return (
            f"{in_turn(spans)} In all, {algorithms} in {libraries} got a time, and "
            f"{precision or 'one launch gives no intervals'}."
        )

    return sentences(headline, sentence, "No case was measured.")


def speeds(headline: pd.DataFrame, comparison: pd.DataFrame) -> list[str]:
    """From `views.headline` of `views.rates`, and `compare`, which says who is shown to lead."""

    def of_task(rows: pd.DataFrame) -> str:
        first, *others = rows.to_dict("records")
        is_bulk = pd.notna(first["rate_mb_per_s"])
        column, unit = ("rate_mb_per_s", " MB/s") if is_bulk else ("time_ns", "")
        verb, value = "reaches" if is_bulk else "takes", labels.quantity(first, column)
        value = value.replace(" (", f"{unit} (") if "(" in value else value + unit
        task = f"{doing(first)} with {written(first['algorithm'])}, {library(first)}"
        beaten = _beaten_by(first, comparison)
        slower = [row for row in others if (row["library"], row["route"]) in beaten]
        if tied := [library(row) for row in others if row not in slower]:
            task += f" {verb} {value}, and is not shown to beat {joined(tied, 'or')}"
        else:
            task += f" is fastest, at {value}" if slower else f" {verb} {value}"
        if not slower:
            return f"{task}."
        ends = dict.fromkeys(_value(row, column) for row in (slower[0], slower[-1]))
        span = " to ".join(reversed(ends) if is_bulk else ends) + unit
        if len(slower) == 1:
            return f"{task}; {library(slower[0])} {verb} {span}."
        return f"{task}; the other {len(slower)} {'reach' if is_bulk else 'take'} {span}."

    def sentence(rows: pd.DataFrame) -> str:
        clock = clocks(rows)
        tasks = (of_task(own) for _, own in rows.groupby(TASK, sort=False))
        return in_turn(tasks) + f" That is at {clock}." * bool(clock)

    comparison = as_text(comparison).merge(headline[[*TASK, "size_bytes"]].drop_duplicates())
    return sentences(headline, sentence, "No case was measured.")


def _beaten_by(case: labels.Row, comparison: pd.DataFrame) -> set[tuple[str, str]]:
    """The library and route of each case that this one is shown to be faster than."""
    own = comparison.merge(pd.DataFrame([case])[[*TASK, "size_bytes"]])
    found = set()
    for row in own.to_dict("records"):
        a, b = (tuple(row[f"{name}_{side}"] for name in IMPLEMENTATION) for side in "ab")
        winner, loser = {"faster": (a, b), "slower": (b, a)}.get(row["verdict"], ((), ()))
        if winner == (case["library"], case["route"]):
            found.add(loser)
    return found


def _value(row: labels.Row, column: str) -> str:
    """Without its interval."""
    return labels.quantity({column: row[column]}, column)


@_per_device("No two libraries did the same task on the same device.")
def winners(leaders: pd.DataFrame) -> str:
    """From `fastest`."""
    wins = leaders.loc[leaders["tied_with"] == "", "library"].value_counts()
    tally = joined([f"{library({'library': name})} in {n:,}" for name, n in wins.head(9).items()])
    return (
        f"of {count(len(leaders), 'comparison')} of libraries, {wins.sum():,} had a clear winner"
        + (f": {tally}." if tally else ".")
    )


def fleet(table: pd.DataFrame) -> list[str]:
    """From `fleet`, a sentence for each kind that has several devices."""
    found = []
    for kind, rows in table[table["devices"] > 1].groupby("kind"):
        counts = rows["verdict"].value_counts().to_dict()
        reversing = ((rows["ratio_least"] < 1) & (rows["ratio_most"] > 1)).sum()
        found.append(
            f"On up to {rows['devices'].max()} devices ({kind}), of {count(len(rows), 'pair')} of "
            f"libraries at one task and size, one is faster in general in "
            f"{counts.get('faster', 0) + counts.get('slower', 0):,}, the two are equivalent in "
            f"{counts.get('equivalent', 0):,}, and {counts.get('undecided', 0):,} are undecided. "
            f"The order of the estimates differs between devices in {amount(reversing)}."
        )
    return found or [
        "It takes two or more devices of one kind to say anything of devices in general."
    ]
