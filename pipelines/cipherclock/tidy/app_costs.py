"""The table `app_costs`: what each launch of the experiments on an app's costs found."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherclock.raw.results import Result
from cipherclock.raw.schema import Launch, Status
from cipherclock.tidy.rows import table
from cipherstats.core.keys import CASE

# With fewer calls, under five lie above the 99th percentile.
_CALLS_FOR_P99 = 500


class Cost(NamedTuple):
    """Each experiment fills its own fields."""

    first_ns: float = math.nan
    setup_ns: float = math.nan
    memory_bytes: float = math.nan
    single_calls: float = math.nan
    median_ns: float = math.nan
    p99_ns: float = math.nan
    clock_ns: float = math.nan
    threads: int = 1
    ops_per_s: float = math.nan
    code_bytes: float = math.nan
    code_basis: str = ""


def of(result: Result) -> Iterator[Cost]:
    launch, probe = result.launch, result.case.probe if result.case else None
    if isinstance(launch, Launch) and launch.code_bytes is not None:
        yield Cost(code_bytes=launch.code_bytes, code_basis=launch.code_basis)
    if not probe:
        return
    # Reading the memory disturbs the first call, so such a launch gives no time.
    if probe.resident_bytes:
        yield Cost(memory_bytes=probe.peak_bytes - probe.resident_bytes)
    elif probe.first_ns and isinstance(launch, Launch) and launch.experiment == "first-call":
        yield Cost(first_ns=probe.first_ns, setup_ns=probe.setup_ns)
    if calls_ns := probe.calls_ns:
        is_enough = len(calls_ns) >= _CALLS_FOR_P99
        yield Cost(
            single_calls=len(calls_ns),
            median_ns=statistics.median(calls_ns),
            p99_ns=float(np.quantile(calls_ns, 0.99)) if is_enough else math.nan,
            clock_ns=probe.clock_ns,
        )
    for window in probe.windows:
        yield Cost(threads=window.threads, ops_per_s=1e9 * window.calls / window.wall_ns)


def joined(costs: Sequence[tuple[int, Cost]], cases: pd.DataFrame) -> pd.DataFrame:
    """Each cost comes with its row of `cases`. One whose case is not measured is left out."""
    names = cases.take([at for at, _ in costs]).reset_index(drop=True)
    found = names[[*CASE, "launch", "experiment"]].join(table(((each,) for _, each in costs), Cost))
    return found[names["status"] == Status.MEASURED].reset_index(drop=True)
