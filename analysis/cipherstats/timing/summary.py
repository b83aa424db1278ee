"""From samples to one time per launch, and from launches to one time per case."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherstats.core.keys import (
    CASE,
    KEY,
    Ids,
    as_names,
    group_ids,
    group_names,
    with_default_variant,
)
from cipherstats.stats.intervals import Estimate, two_stage_means
from cipherstats.timing import conditions, drift, interleaved

# Grouping takes about 200 bytes a row while it runs.
_ROWS_PER_PART = 500_000
_OF_CASES = ("time_all_ns", "undisturbed", "marks", "slowdown", "clock_spread", "launches_taken")
_OF_LAUNCHES = ("cycles", "added", *_OF_CASES, *interleaved.COLUMNS)


def launch_medians(samples: pd.DataFrame) -> pd.DataFrame:
    """Reduce samples to one time for each launch, which is the unit of all statistics.

    Takes samples with the columns of `KEY`, `size_bytes`, `launch` and `time_ns`.
    Returns one row for each case and launch, with the median `time_ns`. Where batches have the
    calibration loop's readings, that is the median of the undisturbed ones, a launch without any is
    left out, and there are the further columns of `conditions.launches`.
    Every documented function that takes samples takes this smaller table too.
    """
    samples = first_reports(samples)
    if conditions.are_known(samples):
        parts = map(conditions.launches, checked_parts(samples, *conditions.COLUMNS))
        return pd.concat(parts, ignore_index=True)
    # Users may give launches where samples are asked for.
    kept = [name for name in _OF_LAUNCHES if name in samples and "yardstick" not in samples]
    medians = [
        rows.groupby([*CASE, "launch"], observed=True)
        .agg({"time_ns": "median", **dict.fromkeys(kept, "first")})
        .reset_index()
        for rows in checked_parts(samples, *kept)
    ]
    return pd.concat(medians, ignore_index=True)


def summarize(samples: pd.DataFrame) -> pd.DataFrame:
    """Estimate the time of each case.

    Takes samples with the columns of `KEY`, `size_bytes`, `launch` and `time_ns`.
    Returns one row for each case: KEY, size_bytes, launches, time_ns, time_ns_low, time_ns_high.
    Method: the geometric mean of the launches' medians, with a 95% t interval on their logarithms.
    Samples of one launch share its luck (memory layout, JIT, clock speed), so only launches count
    as repetitions, and one launch gives no interval.
    """
    return case_times(launch_medians(samples))


def case_times(launches: pd.DataFrame) -> pd.DataFrame:
    """As `summarize`, from launches."""
    case = group_ids(launches, CASE)
    cases = group_names(launches, CASE, case)
    counts = np.bincount(case, minlength=len(cases))
    if "launches_taken" in launches:
        taken = launches["launches_taken"].groupby(case).first().to_numpy(dtype=float)
        counts = np.fmax(counts, taken).astype(np.int64)
    return cases.assign(launches=counts, **log_times(launches, case).exp_columns("time_ns"))


def log_times(launches: pd.DataFrame, case: Ids) -> Estimate:
    logs = np.log(launches["time_ns"].to_numpy())
    found = two_stage_means(logs, case, int(case.max(initial=-1)) + 1, are_added(launches))
    return found._replace(
        standard_error=np.hypot(found.standard_error, drift.of_times(launches, case))
    )


def are_added(launches: pd.DataFrame) -> NDArray[np.bool_]:
    added = launches.get("added", pd.Series(False, launches.index))
    return added.eq(True).fillna(False).to_numpy(dtype=bool)


def with_conditions(summary: pd.DataFrame, launches: pd.DataFrame) -> pd.DataFrame:
    """`case_times` of the launches, with how they were taken. What is unknown is empty."""
    launches = launches.reindex(columns=[*CASE, *_OF_LAUNCHES])
    case = group_ids(launches, CASE)
    found = launches.groupby(case).agg(
        {"undisturbed": "first", "time_all_ns": "first", "cycles": "median", "marks": "first"}
    )
    cycles = found["cycles"].astype("float64")
    return summary.assign(
        undisturbed=found["undisturbed"].astype("float64"),
        time_all_ns=found["time_all_ns"].astype("float64").fillna(summary["time_ns"]),
        cycles=cycles,
        cycles_per_byte=cycles / summary["size_bytes"].where(summary["size_bytes"] > 0),
        marks=found["marks"].astype("str").fillna(""),
        launches_used=np.bincount(case, minlength=len(summary)),
    )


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
    table = with_default_variant(table)
    if table.empty:
        yield table
    device = table["device"].cat.codes.to_numpy()
    part_of_device = np.cumsum(np.bincount(device)) // _ROWS_PER_PART
    for part in np.unique(part_of_device):
        rows = (part_of_device == part)[device]
        if rows.any():
            yield table[rows]
