"""Preheated against cooled runs. Their order is random, so drift cannot pass for heat."""

import numpy as np
import pandas as pd

from cipherstats.core import thresholds
from cipherstats.core.keys import CASE
from cipherstats.experiments import groups


def effect(samples: pd.DataFrame) -> pd.DataFrame:
    """Per case: the preheated time over the cooled one, and how much warmer it was, by round."""
    rows = groups.of(samples, "preheat")
    # Both arms take one name, which keeps whatever else the variant says.
    rows["variant"] = rows["variant"].str.replace("cooled", "preheated")
    arms = rows.groupby([*CASE, "launch", "arm"], as_index=False)[["time_ns", "cpu_c"]].median()
    hot, cool = (arms[arms["arm"] == arm] for arm in ("preheated", "cooled"))
    rounds = hot.merge(cool, on=[*CASE, "launch"], suffixes=("", "_cooled"))
    rounds["ratio"] = rounds["time_ns"] / rounds["time_ns_cooled"]
    rounds["warmer_c"] = rounds["cpu_c"] - rounds["cpu_c_cooled"]
    table = groups.intervals(rounds, CASE, ["warmer_c"], ["ratio"])
    low, high = table["ratio_low"], table["ratio_high"]
    verdict = np.select(
        [
            low > 1,
            high < 1,
            (low > 1 / thresholds.now().equivalent_ratio)
            & (high < thresholds.now().equivalent_ratio),
        ],
        ["slower", "faster", "equivalent"],
        "undecided",
    )
    return table.rename(columns={"launches": "pairs"}).assign(
        verdict=pd.array(verdict, dtype="str")
    )
