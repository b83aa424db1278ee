"""Rules about how the values of one case relate to each other."""

import pandas as pd

from cipherstats.audit.evidence import EXCLUDED, WARNING, finding, pace
from cipherstats.core import labels

# Throttling and a move between clusters each cost a phone about a factor of three.
_WIDE = 10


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
