"""Tables and sentences that several studies need."""

from collections.abc import Callable, Sequence

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, ENDS, as_text, by_device
from cipherstats.core.names import written
from cipherstats.present.wording import case, joined, library

# As the studies describe them.
_PHONES = {
    "perez2018": [
        ("HTC One X", "Tegra 3", "5.1.1"),
        ("Motorola Moto X", "Snapdragon 808", "7.0"),
        ("Samsung Galaxy Note 4", "Snapdragon 805", "4.4.4"),
        ("Samsung Galaxy S4", "Snapdragon 600", "4.2.2"),
    ]
}
_FACTS = [*DEVICE, "model", "cpu", "android_version", "ram_mib"]


def printed(published: pd.DataFrame, study: str) -> pd.DataFrame:
    """A study's printed values in the form of `Results.times`, without second reports."""
    rows = as_text(published[(published["study"] == study) & ~published["repeat"]])
    marks = (rows["caveat"] != "").map({True: "warning", False: ""})
    marks = marks.where(rows["sound"], "excluded").astype("str")
    return rows.assign(audit=marks, time_ns_low=float("nan"), time_ns_high=float("nan"))


def join(*summaries: pd.DataFrame) -> pd.DataFrame:
    """A campaign may have imported the very figures that stand beside it."""
    return pd.concat(map(as_text, summaries)).drop_duplicates(CASE, ignore_index=True)


def preferred(table: pd.DataFrame, rank: pd.Series) -> pd.DataFrame:
    """Each device's rows of the lowest rank, so that another library can stand in for a study's."""
    return table[rank == rank.groupby([table[name] for name in DEVICE]).transform("min")]


def with_library(names: pd.Series, table: pd.DataFrame, usual: str) -> pd.Series:
    """A stand-in is always named."""
    return names.where(table["library"] == usual, names + ", " + table["library"])


def named(table: pd.DataFrame, name: Callable[[labels.Row], str]) -> pd.Series:
    return pd.Series(map(name, table.to_dict("records")), index=table.index, dtype="str")


def in_unit(table: pd.DataFrame, unit_ns: float) -> pd.DataFrame:
    """With `time` and its interval, for an axis that has one unit."""
    return table.assign(**{f"time{end}": table[f"time_ns{end}"] / unit_ns for end in ENDS})


def devices(campaign: pd.DataFrame, summary: pd.DataFrame, study: str) -> pd.DataFrame:
    """The study's phones where they are known, then the campaign's devices that have its cases."""
    theirs = pd.DataFrame(_PHONES.get(study, []), columns=["device", "cpu", "android_version"])
    ours = as_text(campaign).merge(as_text(summary[DEVICE].drop_duplicates()))
    both = pd.concat([theirs.assign(kind="published"), ours]).reindex(columns=_FACTS)
    return both.drop_duplicates(DEVICE, ignore_index=True)


def by_size(table: pd.DataFrame, rows: Sequence[str], value: str) -> pd.DataFrame:
    """A column of `value` for each size, as papers print them, with any intervals."""
    wide = table.groupby([*DEVICE, *rows], sort=False)["audit"].agg(_worst_mark).to_frame()
    unit = "_ns" if value.endswith("_ns") else ""
    for size_bytes in sorted(table["size_bytes"].unique()):
        own = table[table["size_bytes"] == size_bytes].set_index([*DEVICE, *rows])
        for end in ENDS:
            wide[f"at_{labels.size(size_bytes).replace(' ', '_')}{unit}{end}"] = own[value + end]
    return wide[[*wide.columns[1:], "audit"]].reset_index()


def coverage(summary: pd.DataFrame, suite: str) -> list[str]:
    sentences = [f"{title}: {_range_of(rows)}" for title, rows in by_device(summary)]
    return sentences if (summary["kind"] != "published").any() else [*sentences, lacking(suite)]


def extremes(table: pd.DataFrame, value: str, unit: str, if_empty: str) -> list[str]:
    """Per device, the rows with the least and the most `value` at its largest size, by `name`."""
    sentences = []
    for title, rows in by_device(table[table["audit"] != "excluded"]):
        size_bytes = rows["size_bytes"].max()
        ranked = rows[rows["size_bytes"] == size_bytes].sort_values(value, kind="stable")
        ends = [
            f"{labels.quantity(row, value)}{unit} for {written(row['name'])}"
            for row in ranked.iloc[sorted({0, len(ranked) - 1})].to_dict("records")
        ]
        span = f"it goes from {ends[0]} to {ends[1]}" if len(ends) > 1 else f"it is {ends[0]}"
        sentences.append(f"{title}: {f'at {labels.size(size_bytes)}, ' * bool(size_bytes)}{span}.")
    return sentences or [if_empty]


def lacking(suite: str) -> str:
    return f"This campaign has none of these cases; the suite {suite} measures them."


def _worst_mark(marks: pd.Series) -> str:
    return next((mark for mark in ("excluded", "warning") if mark in marks.to_numpy()), "")


def _range_of(rows: pd.DataFrame) -> str:
    not_excluded = rows[rows["audit"] != "excluded"].sort_values("time_ns").to_dict("records")
    algorithms = labels.count(rows["algorithm"].nunique(), "algorithm")
    names = [library({"library": name}) for name in sorted(set(rows["library"]))]
    text = f"it has {algorithms} in {joined(names)}."
    ends = dict.fromkeys(
        f"{labels.quantity(row, 'time_ns')} for {case(row)}"
        for row in [*not_excluded[:1], *not_excluded[-1:]]
    )
    if ends:
        text += f" {'Times go from' if len(ends) > 1 else 'The time is'} {' to '.join(ends)}."
    excluded = len(rows) - len(not_excluded)
    return text + f" The audit excludes {excluded:,} of {len(rows):,} cases." * bool(excluded)
