"""Rules about a case's values: out of order, too far apart, or repeated more than chance allows."""

import pandas as pd

from cipherstats.audit.evidence import EXCLUDED, SET_ASIDE, WARNING, finding, pace, time
from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, KEY, group_ids
from cipherstats.core.names import BLOCK_MODES

_FEWEST_SIZES = 3
# With four digits or more, two true measurements rarely agree even once.
_FINE_ROUNDING = 5e-4
# A slow library printed with one digit can have the same rate everywhere.
_FEWEST_DISTINCT_RATES = 4
_ALIKE = 1.02
# In a short message the fixed cost hides the mode.
_LEAST_BYTES = 1024
# Throttling and a move between clusters each cost a phone about a factor of three.
_WIDE = 10
_FEWEST_ALGORITHMS = 4


def reported_twice(cases: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    both = cases.merge(later, on=CASE, suffixes=("", "_later"))

    def message(row: labels.Row) -> str:
        first, second = (
            f"{time(row[f'time_ns{end}'])} in {row[f'source{end}']}" for end in ("", "_later")
        )
        return f"This case is reported as {first} and again as {second}. The first is used."

    kept = finding(both, "reported-twice", WARNING, message)
    again = kept.assign(
        effect=SET_ASIDE, time_ns=both["time_ns_later"], source=both["source_later"]
    )
    return pd.concat([kept.drop_duplicates(CASE), again])


def identical_rows(cases: pd.DataFrame) -> pd.DataFrame:
    """Two printed series with the very same digits at every size."""
    printed = cases[cases["rounding"].between(0, _FINE_ROUNDING, inclusive="right")]
    series = printed.groupby(KEY)["time_ns"].agg(tuple).reset_index(name="times")
    series = series[series["times"].map(len) >= _FEWEST_SIZES].reset_index()
    twins = series.merge(series, on=[*DEVICE, "times"], suffixes=("", "_twin"))
    twins = twins[twins["index"] != twins["index_twin"]]
    return finding(
        cases.join(twins.drop_duplicates(KEY).set_index(KEY), on=KEY, how="inner"),
        "identical-rows",
        WARNING,
        lambda row: (
            f"At {len(row['times'])} sizes its digits are exactly those of {row['library_twin']} "
            f"{row['algorithm_twin']} {row['operation_twin']}. One row may be printed twice."
        ),
    )


def copied_blocks(cases: pd.DataFrame) -> pd.DataFrame:
    """A printed series whose worst, mean and best at every size are those of another table's.

    So many values do not agree by chance, however few their digits. As with a case that is
    reported twice, the earlier table is taken for the original.
    """
    values = ["size_bytes", "worst_time_ns", "time_ns", "best_time_ns"]
    printed = cases[cases["rounding"] > 0].dropna(subset=values)
    printed = printed.assign(values=pd.MultiIndex.from_frame(printed[values]).to_flat_index())
    series = printed.groupby(KEY).agg(values=("values", tuple), table=("source", "first"))
    series = series[series["values"].map(_is_telling).astype(bool)].reset_index()
    series = series.sort_values("table", key=lambda names: names.map(labels.natural), kind="stable")
    twins = series.merge(series.drop_duplicates("values"), on="values", suffixes=("", "_first"))
    copies = twins[twins["table"] != twins["table_first"]].set_index(KEY)
    return finding(
        cases.join(copies, on=KEY, how="inner"),
        "copied-block",
        EXCLUDED,
        lambda row: (
            f"All {3 * len(row['values'])} printed values of this series are those of "
            f"{row['library_first']} {row['algorithm_first']} {row['operation_first']} on "
            f"{row['device_first']}, in {row['table_first']}. They may have been copied."
        ),
    )


def _is_telling(values: tuple[tuple[float, ...], ...]) -> bool:
    rates = {round(size_bytes / time_ns, 9) for size_bytes, *own in values for time_ns in own}
    return len(values) >= _FEWEST_SIZES and len(rates) >= _FEWEST_DISTINCT_RATES


def modes_alike(cases: pd.DataFrame) -> pd.DataFrame:
    """Only a warning: in a slow cipher the mode can truly be too small a part to show."""
    rows = cases[
        cases["not_excluded"] & cases["mode"].isin(BLOCK_MODES) & (cases["primitive"] != "")
    ]
    siblings = [name if name != "algorithm" else "apart_from_mode" for name in KEY]
    largest = rows.groupby(siblings)["size_bytes"].transform("max")
    rows = rows[(rows["size_bytes"] == largest) & (largest >= _LEAST_BYTES)]
    group = group_ids(rows, siblings)
    times = rows["time_ns"].groupby(group)
    rows = rows.assign(
        modes=times.transform("size"), spread=times.transform("max") / times.transform("min")
    )
    # Three chained modes can tie honestly; ECB, which chains nothing, should stand apart.
    enough = rows["modes"] + (rows["mode"] == "ecb").groupby(group).transform("sum") >= 4
    resolved = rows["rounding"].groupby(group).transform("max") < _ALIKE - 1
    return finding(
        rows[enough & resolved & (rows["spread"] <= _ALIKE)],
        "modes-alike",
        WARNING,
        lambda row: (
            f"All {row['modes']} block modes of this cipher agree within {row['spread'] - 1:.1%} "
            f"at {labels.size(row['size_bytes'])}, as they would if the mode were ignored."
        ),
    )


def same_rate(cases: pd.DataFrame) -> pd.DataFrame:
    """Unrelated algorithms with the very same time, as when a counter overflows or is capped."""
    # A printed figure's few digits can agree by chance.
    rows = cases[(cases["primitive"] != "") & (cases["rounding"] <= _FINE_ROUNDING)]
    alike = [*(name for name in CASE if name not in ("algorithm", "operation")), "time_ns"]
    groups = rows.groupby(group_ids(rows, alike))
    rows = rows.assign(algorithms=groups["algorithm"].transform("nunique"))
    are_unrelated = groups["primitive"].transform("nunique") > 1
    return finding(
        rows[are_unrelated & (rows["algorithms"] >= _FEWEST_ALGORITHMS)],
        "same-rate",
        WARNING,
        lambda row: (
            f"{row['algorithms']} algorithms of this library all run at exactly {pace(row)}. That "
            "may be a limit of the tool's clock or counter, and not their speed."
        ),
    )


def out_of_order(cases: pd.DataFrame) -> pd.DataFrame:
    return finding(
        cases[~in_order(cases)],
        "out-of-order",
        EXCLUDED,
        lambda row: f"{_three(row)}, which is not in order. At least one may be misprinted.",
    )


def accumulating(cases: pd.DataFrame) -> pd.DataFrame:
    def message(row: labels.Row) -> str:
        seen = f"{_three(row)}: a wide spread with the mean halfway"
        if pd.notna(row["even_rise"]):
            rise = labels.number(row["even_rise"])
            seen = f"Its values rise in even steps to {rise} times the lowest"
        return f"{seen}, as they would if a counter were not reset between repetitions."

    suspect = cases["even_rise"].notna() | (_is_wide(cases) & _is_centred(cases))
    return finding(cases[suspect], "accumulating", EXCLUDED, message)


def wide_spread(cases: pd.DataFrame) -> pd.DataFrame:
    return finding(
        cases[_is_wide(cases) & ~_is_centred(cases)],
        "wide-spread",
        WARNING,
        lambda row: f"{_three(row)}. One extreme may be a misprint or a disturbed repetition.",
    )


def in_order(cases: pd.DataFrame) -> pd.Series:
    # The summary's time has been through a logarithm and back.
    slack = 1 + 1e-9
    mean = cases["time_ns"]
    return ~((cases["best_time_ns"] > mean * slack) | (mean > cases["worst_time_ns"] * slack))


def _is_wide(cases: pd.DataFrame) -> pd.Series:
    return in_order(cases) & (cases["worst_time_ns"] >= _WIDE * cases["best_time_ns"])


def _is_centred(cases: pd.DataFrame) -> pd.Series:
    worst, mean, best = (1 / cases[name] for name in ("worst_time_ns", "time_ns", "best_time_ns"))
    return ((mean - worst) / (best - worst)).between(1 / 3, 2 / 3)


def _three(row: labels.Row) -> str:
    worst, mean, best = (pace(row, name) for name in ("worst_time_ns", "time_ns", "best_time_ns"))
    return f"Worst, mean and best are {worst}, {mean} and {best}"
