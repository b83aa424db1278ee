"""One choice for several devices: the one whose worst loss on any of them is least."""

from collections.abc import Sequence

import pandas as pd

from cipherclock.results.advice import contests, needs
from cipherstats.comparisons import choice
from cipherstats.comparisons.choice import CHOICE
from cipherstats.core import thresholds
from cipherstats.core.keys import ENDS

COLUMNS = [
    *["kind", "devices", "purpose", "size_bytes", *CHOICE, "scope", "core", "variant"],
    *[*(f"worst_loss{end}" for end in ENDS), "worst_device", "ties", "why", "licence"],
]


def table(candidates: pd.DataFrame, sizes_bytes: Sequence[int] = ()) -> pd.DataFrame:
    """A row per kind of device, job and size. A loss is a time over the least on its device."""
    rows = []
    for _, own in candidates.groupby("kind"):
        if own["device"].nunique() < 2:
            continue
        for contest in contests.each(own, sizes_bytes):
            by_device = contests.complete(contest).groupby("device")
            losses = pd.concat(choice.rank(choice.together(each)) for _, each in by_device)
            shared = losses[losses.groupby(CHOICE)["device"].transform("size") == len(by_device)]
            if len(by_device) < 2 or shared.empty:
                continue
            worst = shared.sort_values("ratio", kind="stable").drop_duplicates(CHOICE, keep="last")
            tied = worst[worst["ratio"] <= thresholds.now().equivalent_ratio * worst["ratio"].min()]
            row = needs.choose(tied, "ratio")
            row |= {f"worst_loss{end}": row[f"ratio{end}"] for end in ENDS}
            row["worst_device"] = row["device"] if row["ratio"] > 1 else ""
            purpose = " and ".join(contests.purposes(contest))
            rows.append(row | {"devices": len(by_device), "purpose": purpose})
    return pd.DataFrame(rows, columns=COLUMNS)
