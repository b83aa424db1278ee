"""Sentences computed from result tables, one per device, so that devices are never ranked."""

from collections.abc import Callable

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import NO_PHONES
from cipherstats.core.labels import count
from cipherstats.present import views
from cipherstats.present.wording import sentences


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
    return (
        f"{count(counts['measured'].sum(), 'case')} measured, {counts['unsupported'].sum():,} "
        f"unsupported and {counts['failed'].sum():,} failed in at least one launch."
    )


@_per_device("No launch was measured.")
def steadiness(launches: pd.DataFrame) -> str:
    """From `warmup_labels`."""
    found = launches["label"].value_counts().to_dict()
    unknown = f"; {found['unknown']:,} had too few samples to tell" if "unknown" in found else ""
    return (
        f"{found.get('steady', 0):,} of {count(len(launches), 'launch', 'launches')} held steady, "
        f"{found.get('warming', 0):,} sped up while measured and {found.get('slowing', 0):,} "
        f"slowed down{unknown}. Outliers among them: {launches['unlike'].sum():,}."
    )


@_per_device("No sample says whether it changed core or spanned a sleep.")
def disturbances(counts: pd.DataFrame) -> str:
    """From `views.disturbances`."""
    samples, moved, slept = counts[["samples", "moved", "slept"]].sum()
    return f"of {count(samples, 'sample')}, {moved:,} changed core and {slept:,} spanned a sleep."


@_per_device("No case was measured.")
def conditions(summary: pd.DataFrame) -> str:
    """From `Results.summary`."""
    known = summary.dropna(subset="undisturbed")
    if known.empty:
        return "all batches count, as the work waits or the runs have no calibration loop."
    slower = (known["time_all_ns"] / known["time_ns"]).median() - 1
    marks = known.loc[known["marks"] != "", "marks"].str.split(", ").explode().value_counts()
    tally = ", ".join(f"{number:,} {mark}" for mark, number in marks.items())
    return (
        f"in the median case, {known['undisturbed'].median():.0%} of batches were undisturbed, and "
        f"the time from all batches, at the clocks that they had, differs by {slower:+.1%}. "
        f"Of {count(len(known), 'case')}, "
        + (f"these are marked: {tally}." if tally else "none is marked.")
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
    each = (f"{labels.implementation(row)} {labels.quantity(row, column)}" for row in rows)
    sources = {"counter": "the CPU's counter", "clock": "the measured clock"}
    source = " and ".join(sources[name] for name in sorted({row["cycles_source"] for row in rows}))
    return f"for {labels.case(rows[0])}, in {unit} by {source}: {'; '.join(each)}."


@_per_device("No case was measured.")
def peak_rate(rates: pd.DataFrame) -> str:
    """From `views.rates`."""
    if rates["rate_mb_per_s"].isna().all():
        text = "no case is of a cipher, hash or MAC, so there is no throughput."
    else:
        rows = views.headline(rates.dropna(subset="rate_mb_per_s")).to_dict("records")
        each = (
            f"{labels.implementation(row)} {labels.quantity(row, 'rate_mb_per_s')}" for row in rows
        )
        clock = clocks(pd.DataFrame(rows))
        text = f"for {labels.case(rows[0])}, in MB/s{clock and f' at {clock}'}: {'; '.join(each)}."
    margin = (rates["time_ns_high"] / rates["time_ns"] - 1).dropna()
    if margin.empty:
        return f"{text} One launch gives no intervals."
    return f"{text} The median margin of error is {margin.median():.1%}."


@_per_device("No two libraries did the same task on the same device.")
def winners(leaders: pd.DataFrame) -> str:
    """From `fastest`."""
    wins = leaders.loc[leaders["tied_with"] == "", "library"].value_counts()
    tally = ", ".join(f"{library} in {number:,}" for library, number in wins.head(9).items())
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
            f"The order of the estimates differs between devices in {reversing:,}."
        )
    return found or [
        "It takes two or more devices of one kind to say anything of devices in general."
    ]
