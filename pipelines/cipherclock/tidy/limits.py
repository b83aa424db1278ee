"""How much one analysis takes. It compares every two libraries, so it grows with their square."""

import numpy as np
import pandas as pd

from cipherclock.common.errors import InputError
from cipherstats.core.keys import CASE, TASK, group_ids

MAX_LIBRARIES, MAX_CASES = 100, 1_000_000
MAX_PAIRS, MAX_PAIRED_LAUNCHES = 3_000_000, 20_000_000


def check(samples: pd.DataFrame) -> None:
    """Refuse imports whose analysis would not fit in a laptop's memory, before it starts."""
    if samples.empty:
        return
    case = group_ids(samples, CASE)
    _require(samples, int(case.max()) + 1, MAX_CASES, "cases")
    comparison = group_ids(
        samples.take(np.unique(case, return_index=True)[1]), [*TASK, "size_bytes"]
    )
    libraries = np.bincount(comparison)
    _require(samples, libraries.max(), MAX_LIBRARIES, "libraries that do one task on one device")
    others = libraries[comparison] - 1
    _require(samples, others.sum() // 2, MAX_PAIRS, "pairs of libraries to compare")
    # No case has more launches than samples, and those are quicker to count.
    if others[case].sum() // 2 > MAX_PAIRED_LAUNCHES:
        launches = samples["launch"].groupby(case).nunique().to_numpy()
        _require(
            samples,
            int(others @ launches) // 2,
            MAX_PAIRED_LAUNCHES,
            "pairs of launches to compare",
        )


def _require(samples: pd.DataFrame, count: int, limit: int, what: str) -> None:
    if count > limit:
        first, *others = samples["file"].dropna().unique()
        place = f"{first} and {len(others):,} more" if others else first
        cause = f"there are {count:,} {what}, and the limit is {limit:,}"
        raise InputError(place, cause, "Analyse fewer libraries or devices at a time.")
