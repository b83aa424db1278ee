"""From samples to one time per launch, and from launches to one time per case."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cipherstats.intervals import means
from cipherstats.keys import CASE, KEY, as_names, group_ids, group_names

# Grouping takes about 200 bytes a row while it runs.
_ROWS_PER_PART = 500_000


def launch_medians(samples: pd.DataFrame) -> pd.DataFrame:
    """One row per case and launch, with the median `time_ns` of its `first_reports`."""
    medians = [
        rows.groupby([*CASE, "launch"], observed=True)["time_ns"].median().reset_index()
        for rows in checked_parts(first_reports(samples))
    ]
    return pd.concat(medians, ignore_index=True)


def summarize(samples: pd.DataFrame) -> pd.DataFrame:
    """One row per case: the geometric mean of its launch medians, with a 95% t interval.

    Samples of one launch share its luck (memory layout, JIT, clock speed), so only launches
    count as repetitions. One launch gives no interval.
    """
    launches = launch_medians(samples)
    case = group_ids(launches, CASE)
    cases = group_names(launches, CASE, case)
    log_time = means(np.log(launches["time_ns"].to_numpy()), case, len(cases))
    counts = np.bincount(case, minlength=len(cases))
    return cases.assign(launches=counts, **log_time.exp_columns("time_ns"))


def first_reports(samples: pd.DataFrame) -> pd.DataFrame:
    """Rows marked `repeat` report a launch for the second time, and only the audit reads them."""
    has_repeats = "repeat" in samples and samples["repeat"].any()
    return samples[~samples["repeat"]] if has_repeats else samples


def checked_parts(samples: pd.DataFrame, *extra: str) -> Iterator[pd.DataFrame]:
    """The samples with uniform types, in parts that each hold whole devices."""
    missing = [name for name in [*CASE, "launch", "time_ns", *extra] if name not in samples]
    if missing:
        raise ValueError(f"the samples lack these columns: {', '.join(missing)}")
    samples = samples.reset_index(drop=True)
    time_ns = samples["time_ns"].astype("float64")
    if not (np.isfinite(time_ns) & (time_ns > 0)).all():
        raise ValueError("every time_ns must be a positive number")
    launch = samples["launch"]
    numbered = pd.api.types.is_integer_dtype(launch) and not launch.hasnans
    table = pd.DataFrame(
        {
            **{name: as_names(samples[name]) for name in KEY},
            "size_bytes": samples["size_bytes"].astype("int64"),
            "launch": launch if numbered else as_names(launch),
            "time_ns": time_ns,
            **{name: samples[name] for name in extra},
        },
        copy=False,
    )
    if table.empty:
        yield table
    device = table["device"].cat.codes.to_numpy()
    part_of_device = np.cumsum(np.bincount(device)) // _ROWS_PER_PART
    for part in np.unique(part_of_device):
        rows = (part_of_device == part)[device]
        if rows.any():
            yield table[rows]
