"""From samples to one time per launch, and from launches to one time per case."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cipherstats.core.keys import (
    CASE,
    KEY,
    ORDINARY,
    as_names,
    group_ids,
    group_names,
    with_default_variant,
)
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.intervals import totals, weighted_means
from cipherstats.timing import conditions, uncertainty

# Grouping takes about 200 bytes a row while it runs.
_ROWS_PER_PART = 500_000
_OF_LAUNCHES = ("added", "campaign", "condition")
_OF_CASES = (
    *("launches_taken", "calls_taken", "time_all_ns", "undisturbed", "marks", "cycles_source"),
    *("top_mhz", "conversion_sd", "slowdown", *conditions.QUARTILES),
)


def launch_medians(samples: pd.DataFrame) -> pd.DataFrame:
    """Reduce samples to one row for each case and launch, which is the unit of all statistics.

    Takes samples with the columns of `KEY`, `size_bytes`, `launch` and `time_ns`.
    Returns `time_ns`, the launch's mean cost of a call, from which every result follows; and
    `median_ns`, that of its median batch, which no rare slow call moves. Where batches have the
    calibration loop's readings, both are from the undisturbed ones and at the top clock, a launch
    without any is left out, and there are `cycles` and the columns of `conditions.of_cases`.
    Every documented function that takes samples takes this smaller table too.
    """
    samples = first_reports(samples)
    if conditions.are_known(samples):
        read = (name for name in (*conditions.COLUMNS, *_OF_LAUNCHES) if name in samples)
        return pd.concat(map(_of_batches, checked_parts(samples, *read)), ignore_index=True)
    # Users may give launches where samples are asked for.
    of_launches = ("median_ns", "cycles", *_OF_CASES) if "median_ns" in samples else ()
    read = (name for name in (*_OF_LAUNCHES, *of_launches, "calls", "cpu_ns") if name in samples)
    parts = (_means(conditions.in_use(part)) for part in checked_parts(samples, *read))
    return pd.concat(parts, ignore_index=True)


def _of_batches(samples: pd.DataFrame) -> pd.DataFrame:
    batches = conditions.judged(samples)
    cases = conditions.of_cases(batches)
    launches = _means(batches[batches["in_use"]].drop(columns=list(cases), errors="ignore"))
    return launches.join(cases.take(group_ids(launches, CASE)).reset_index(drop=True))


def _means(batches: pd.DataFrame) -> pd.DataFrame:
    """Total time over total calls."""
    launch, calls = group_ids(batches, [*CASE, "launch"]), conditions.calls(batches)
    same = [name for name in ("median_ns", *_OF_LAUNCHES, *_OF_CASES) if name in batches]
    first = np.unique(launch, return_index=True)[1]
    table = batches[[*CASE, "launch", *same]].take(first).reset_index(drop=True)
    for name in batches.columns.intersection(["time_ns", "cycles"]):
        table[name] = weighted_means(batches[name].to_numpy(dtype=np.float64), calls, launch)
    if "calls" in batches:
        table["calls"] = totals(batches["calls"].to_numpy(dtype=np.float64), launch, len(table))
    if "median_ns" not in table:
        table["median_ns"] = batches["time_ns"].groupby(launch).median().to_numpy()
    return table


def summarize(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Estimate the mean cost of a call in each case.

    Takes samples with the columns of `KEY`, `size_bytes`, `launch` and `time_ns`.
    Returns one row for each case: KEY, size_bytes, launches, time_ns, time_ns_low, time_ns_high.
    Method: the mean of the launches' means, with a 95% t interval on the logarithmic scale, widened
    for the variance between campaigns. Samples of one launch share its luck (memory layout, JIT),
    so only launches count as repetitions, and one launch gives no interval.
    """
    return case_times(launch_medians(samples), thresholds)


def case_times(launches: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """As `summarize`, from launches."""
    case = group_ids(launches, CASE)
    cases = group_names(launches, CASE, case)
    counts = np.bincount(case, minlength=len(cases))
    if "launches_taken" in launches:
        taken = launches["launches_taken"].groupby(case).first().to_numpy(dtype=float)
        counts = np.fmax(counts, taken).astype(np.int64)
    times = uncertainty.log_means(launches, case, thresholds)
    return cases.assign(launches=counts, **times.exp_columns("time_ns"))


def with_conditions(
    summary: pd.DataFrame, launches: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame:
    """`case_times` of the launches, with cycles and how they were taken. Unknowns are empty."""
    launches = launches.reindex(
        columns=[*CASE, "time_ns", "cycles", "calls", *_OF_LAUNCHES, *_OF_CASES]
    )
    case = group_ids(launches, CASE)
    found = launches.take(np.unique(case, return_index=True)[1]).reset_index(drop=True)
    cycles = uncertainty.log_means(launches, case, thresholds, "cycles").exp_columns("cycles")
    plain = uncertainty.plain_log_means(launches, case).exp_columns("time_ns_plain")
    calls_used = totals(launches["calls"].to_numpy(dtype=np.float64), case, len(summary))
    return summary.assign(
        clock_mhz=found["top_mhz"],
        **cycles,
        cycles_per_byte=cycles["cycles"] / summary["size_bytes"].where(summary["size_bytes"] > 0),
        cycles_source=found["cycles_source"].astype("str").fillna(""),
        **found[list(conditions.QUARTILES)],
        time_ns_plain_low=plain["time_ns_plain_low"],
        time_ns_plain_high=plain["time_ns_plain_high"],
        campaign_sd=uncertainty.campaign_sd(launches, case, thresholds),
        campaign_sd_measured=uncertainty.measured_sd(launches, case),
        undisturbed=found["undisturbed"],
        time_all_ns=found["time_all_ns"].fillna(summary["time_ns"]),
        marks=found["marks"].astype("str").fillna(""),
        launches_used=np.bincount(case, minlength=len(summary)),
        calls=found["calls_taken"].fillna(pd.Series(calls_used)).round().astype("Int64"),
        calls_used=pd.Series(calls_used).round().astype("Int64"),
        condition=found["condition"].astype("str").fillna(ORDINARY),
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
