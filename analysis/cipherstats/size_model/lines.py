"""A straight line for each segment of a series, with a check that a line describes it.

`points` has one row per size and launch: `segment`, `size_bytes`, `launch`, `time_ns`, and its
case's `campaign_sd`.
"""

import numpy as np
import pandas as pd
from scipy import special

from cipherstats.core.keys import Floats, Ids, first_true, group_ids
from cipherstats.core.thresholds import Thresholds
from cipherstats.stats import gamma
from cipherstats.stats.intervals import divide, means, totals
from cipherstats.timing.uncertainty import plain_log_means

_ROUNDING = 1e-12


def fit_segments(points: pd.DataFrame, thresholds: Thresholds) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table indexed by segment, and the line of each launch behind it."""
    by_segment = points.groupby("segment")
    table = by_segment.agg(
        size_min_bytes=("size_bytes", "min"),
        size_max_bytes=("size_bytes", "max"),
        sizes=("size_bytes", "nunique"),
        launches=("launch", "nunique"),
    )
    sizes = points["segment"].map(table["sizes"])
    held = points.groupby(["segment", "launch"])["size_bytes"].transform("size")
    # A launch that died after a few sizes would give a wild line.
    usable = (held >= 2) & (held > sizes / 2)
    repeats = points[usable].groupby("segment")["launch"].nunique()
    repeats = repeats[repeats >= 2]
    repeated = points["segment"].isin(repeats.index)
    table.loc[repeats.index, "launches"] = repeats

    joint, launch_lines = across_launches(points[repeated & usable])
    direct = _directly(points[~repeated & (sizes >= 2)])
    table = table.join(pd.concat([joint, direct, _lone_size(points[sizes == 1])]))
    table["misfit"] = table["misfit"].round(4)
    p_value, is_far = table["lack_of_fit_p"], table["misfit"] > thresholds.tolerated_misfit
    is_found = is_far & (p_value < thresholds.lack_of_fit_alpha)
    outcomes = {"untested": p_value.isna(), "found": is_found, "inconclusive": is_far}
    table["lack_of_fit"] = first_true(outcomes, "none found")
    return table, launch_lines


def across_launches(points: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One line through the means of the sizes, which are the times of the summary.

    A launch's line is that one, moved by the launch's departures from those means. So the launches'
    lines average to it, and their spread gives its interval (the delta method). The variance
    between campaigns is carried over from the sizes, as if they all moved in the worst direction.
    """
    segments, segment = np.unique(points["segment"], return_inverse=True)
    cell, line = (group_ids(points, ["segment", name]) for name in ("size_bytes", "launch"))
    of_cell, of_line = (np.unique(ids, return_index=True)[1] for ids in (cell, line))
    time_ns = points["time_ns"].to_numpy()
    mean_ns = _mean(time_ns, cell)
    sizes = _regression(points.take(of_cell), segment[of_cell])._replace(y=mean_ns)
    coefficients = gamma.fit(sizes)
    fitted = sizes.predict(coefficients)

    # A launch that lacks a size leaves it at its mean, and the others then weigh more there.
    every = pd.DataFrame({"line": np.arange(len(of_line)), "segment": segment[of_line]}).merge(
        pd.DataFrame({"cell": np.arange(len(of_cell)), "segment": sizes.line})
    )
    weight = np.bincount(segment[of_line])[segment] / np.bincount(cell)[cell]
    moved = pd.DataFrame({"line": line, "cell": cell, "by": weight * (time_ns / mean_ns[cell] - 1)})
    departure = every.merge(moved, how="left")["by"].fillna(0).to_numpy()
    at = every["cell"].to_numpy()
    pseudo = sizes.y[at] * (1 + departure)
    own = gamma.weighted(
        gamma.Points(sizes.x[at], pseudo, every["line"].to_numpy(), len(of_line)), fitted[at]
    )
    own += (coefficients - [_mean(each, segment[of_line]) for each in own])[:, segment[of_line]]
    lines = points[["segment", "launch"]].take(of_line).reset_index(drop=True)
    lines["fixed_ns"], lines["per_byte_ns"] = own

    departures = _regression(points, line)._replace(y=fitted[cell] * np.log(time_ns / fitted[cell]))
    residual = (
        departures.y - departures.predict(gamma.weighted(departures, fitted[cell]))
    ) / fitted[cell]
    between = gamma.shifts(sizes, fitted, mean_ns * points["campaign_sd"].to_numpy()[of_cell])
    fixed, per_byte = (
        means(each, segment[of_line], len(segments)).widened(sd)
        for each, sd in zip(own, between, strict=True)
    )
    columns = {
        **fixed.columns("fixed_ns"),
        **per_byte.columns("per_byte_ns"),
        "misfit": pd.Series(np.abs(sizes.y / fitted - 1)).groupby(sizes.line).max().to_numpy(),
        "lack_of_fit_p": _lack_of_fit(points, residual, np.bincount(segment[of_line]))[1],
    }
    return pd.DataFrame(columns, index=segments).assign(basis="launches"), lines


def _mean(values: Floats, group: Ids) -> Floats:
    return means(values, group, int(group.max(initial=-1)) + 1).point_estimate


def _directly(points: pd.DataFrame) -> pd.DataFrame:
    segments, segment = np.unique(points["segment"], return_inverse=True)
    data = _regression(points, segment)
    coefficients = gamma.fit(data)
    # Times worked out from one printed rate lie on a line through zero, apart from rounding.
    coefficients[0, np.abs(coefficients[0]) < _ROUNDING * _mean(data.y, segment)] = 0
    fixed, per_byte = gamma.scatter_estimates(data, coefficients)
    fixed.standard_error[fixed.standard_error < _ROUNDING * _mean(data.y, segment)] = 0
    residual = np.log(data.y / data.predict(coefficients))
    largest, p_value = _lack_of_fit(points, residual, np.ones(len(segments), dtype=np.intp))
    columns = {
        **fixed.columns("fixed_ns"),
        **per_byte.columns("per_byte_ns"),
        "misfit": largest,
        "lack_of_fit_p": p_value,
    }
    return pd.DataFrame(columns, index=segments).assign(basis="scatter")


def _lone_size(points: pd.DataFrame) -> pd.DataFrame:
    """One size cannot part fixed from per-byte cost, so all of its time is put on its bytes."""
    segments, first, segment = np.unique(points["segment"], return_index=True, return_inverse=True)
    cost = divide(points["time_ns"].to_numpy(), points["size_bytes"].to_numpy(dtype=np.float64))
    logs = plain_log_means(points.assign(time_ns=cost), segment)
    columns = logs.widened(points["campaign_sd"].to_numpy()[first]).exp_columns("per_byte_ns")
    return pd.DataFrame(columns, index=segments).assign(basis="one size")


def _regression(points: pd.DataFrame, line: Ids) -> gamma.Points:
    size = points["size_bytes"].to_numpy(dtype=np.float64)
    return gamma.Points(size, points["time_ns"].to_numpy(), line, int(line.max(initial=-1)) + 1)


def _lack_of_fit(points: pd.DataFrame, residual: Floats, lines: Ids) -> tuple[Floats, Floats]:
    """Per segment, the largest relative residual, and an F test that launches share it."""
    segments = len(lines)
    segment = group_ids(points, ["segment"])
    cell = group_ids(points, ["segment", "size_bytes"])
    owner = segment[np.unique(cell, return_index=True)[1]]
    shared_residual = means(residual, cell, len(owner)).point_estimate
    largest = np.zeros(segments)
    np.maximum.at(largest, owner, np.abs(np.expm1(shared_residual)))

    shared_degrees = np.bincount(owner).astype(np.float64) - 2
    noise_degrees = np.bincount(segment).astype(np.float64) - 2 * lines - shared_degrees
    shared = divide(totals(shared_residual[cell] ** 2, segment, segments), shared_degrees)
    noise = divide(
        totals((residual - shared_residual[cell]) ** 2, segment, segments), noise_degrees
    )
    # The floor keeps rounding errors from deciding the test on data without noise.
    ratio = shared / np.maximum(noise, 1e-12)
    return largest, np.asarray(special.fdtrc(shared_degrees, noise_degrees, ratio))
