"""Whether a launch had settled by the time it was measured."""

import numpy as np
import pandas as pd

from cipherstats.keys import CASE, KEY, group_ids, group_names
from cipherstats.summary import checked_parts

# A change between the halves of a case's samples counts if it is noticeable and the ranks bear
# it out, or if it is so large that a step near the middle need not separate the halves cleanly.
NOTICEABLE_CHANGE = 1.1
LARGE_CHANGE = 1.5
# Mann and Whitney's statistic in standard deviations: about 2% by chance.
_RANK_THRESHOLD = 2.3
_FEWEST_SAMPLES = 4


def warmup_labels(samples: pd.DataFrame) -> pd.DataFrame:
    """One row per series and launch, with the `label` `steady`, `warming` or `slowing`.

    Needs the column `sample`, which orders the measured samples. `change` is the later half's
    median time over the earlier half's, at the `size_bytes` that decided the label. A launch
    with fewer than four samples of every size is `unknown`.
    """
    labels = [_label(rows) for rows in checked_parts(samples, "sample")]
    return pd.concat(labels, ignore_index=True)


def _label(samples: pd.DataFrame) -> pd.DataFrame:
    case = group_ids(samples, [*CASE, "launch"])
    cases = group_names(samples, [*CASE, "launch"], case)
    time_ns = samples["time_ns"]
    order = samples["sample"].groupby(case).rank(method="first")
    count = np.bincount(case)
    late = order > count[case] / 2

    change = time_ns.where(late).groupby(case).median() / time_ns.mask(late).groupby(case).median()
    later = late.groupby(case).sum()
    rank_sum = time_ns.groupby(case).rank().where(late).groupby(case).sum()
    spread = (later * (count - later) * (count + 1) / 12) ** 0.5
    consistent = (rank_sum - later * (count + 1) / 2).abs() > _RANK_THRESHOLD * spread

    change = change.where(count >= _FEWEST_SAMPLES)
    factor = np.maximum(change, 1 / change)
    moved = (factor > LARGE_CHANGE) | ((factor > NOTICEABLE_CHANGE) & consistent)
    label = np.select(
        [change.isna(), moved & (change < 1), moved], ["unknown", "warming", "slowing"], "steady"
    )
    cases = cases.assign(label=pd.array(label, dtype="str"), change=change)
    worst_first = cases.assign(moved=moved, factor=factor).sort_values(
        ["moved", "factor"], ascending=False, kind="stable"
    )
    launches = worst_first.drop_duplicates([*KEY, "launch"]).sort_values([*KEY, "launch"])
    return launches[[*KEY, "launch", "label", "change", "size_bytes"]]
