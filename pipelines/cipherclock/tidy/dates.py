"""When a campaign was measured, by devices' clocks, any of which may be wrong."""

import datetime

import pandas as pd

_DAY_S = 86_400
# A clock that was reset or is damaged shows a year outside these. Today's date cannot be the bound,
# since the same runs must always give the same dataset.
_EARLIEST_S, _LATEST_S = (
    datetime.datetime(year, 1, 1, tzinfo=datetime.UTC).timestamp() for year in (2020, 2070)
)
# A campaign may be resumed months later, but then with more than one launch.
_LONGEST_CAMPAIGN_S, _LONGEST_GAP_S = 366 * _DAY_S, 2 * _DAY_S


def span(cases: pd.DataFrame) -> list[str]:
    """The days of the first and last launch whose time can be believed."""
    times_s = _believed(cases)
    ends_s = [times_s.min(), times_s.max()] if len(times_s) else []
    return [
        datetime.datetime.fromtimestamp(int(each), datetime.UTC).date().isoformat()
        for each in ends_s
    ]


def count_doubted(cases: pd.DataFrame) -> int:
    return cases["unix_time_s"].nunique() - _believed(cases).nunique()


def _believed(cases: pd.DataFrame) -> "pd.Series[int]":
    possible = cases[cases["unix_time_s"].between(_EARLIEST_S, _LATEST_S)]
    believed: list[int] = []
    for _, times_s in possible.groupby("campaign")["unix_time_s"]:
        usual_s = times_s.quantile(0.5, interpolation="lower")
        readings_s = times_s.drop_duplicates().sort_values()
        has_neighbour = (readings_s.diff() <= _LONGEST_GAP_S) | (
            -readings_s.diff(-1) <= _LONGEST_GAP_S
        )
        is_near = (readings_s - usual_s).abs() <= _LONGEST_CAMPAIGN_S
        believed += readings_s[(readings_s == usual_s) | (has_neighbour & is_near)].tolist()
    return pd.Series(believed, dtype="int64")
