"""The choice that takes the least energy, where energy was measured."""

from collections.abc import Sequence

import pandas as pd

from cipherclock.catalogue.purposes import JOBS
from cipherclock.results.advice import contests, needs
from cipherstats.comparisons.choice import CHOICE
from cipherstats.core.keys import DEVICE, ENDS
from cipherstats.experiments import energy

_JOULES = [f"joules_per_operation{end}" for end in ENDS]
COLUMNS = [
    *[*DEVICE, "purpose", "size_bytes", *CHOICE, "scope", "core", "variant", *_JOULES],
    *["method", "ties", "why", "licence", "candidates", "unresolved"],
]


def table(estimates: pd.DataFrame, sizes_bytes: Sequence[int] = ()) -> pd.DataFrame:
    """From the safe rows of `energy.estimates`, a row per device, job and measured size.

    Choices tie if their intervals overlap. Both directions count, if some choice has both.
    """
    rows = []
    for _, own in estimates.groupby(DEVICE):
        for job in JOBS:
            wanted = own[own["purpose"].isin(job)]
            if len(wanted) and not contests.is_sized(wanted):
                wanted = contests.at_least_size(wanted)
            elif sizes_bytes:
                wanted = wanted[wanted["size_bytes"].isin(sizes_bytes)]
            by_size = (contest for _, contest in wanted.groupby("size_bytes"))
            rows += [_best(each) for each in by_size if (each["outcome"] == "resolved").any()]
    return pd.DataFrame(rows, columns=COLUMNS)


def _best(tried: pd.DataFrame) -> pd.Series:
    contest = energy.by_one_method(contests.plainest(tried[tried["outcome"] == "resolved"]))
    if contests.complete(contest).empty:
        contest = contest[contest["purpose"] == contests.purposes(contest)[0]]
    contest = contests.complete(contest)
    totals = contest.drop_duplicates(CHOICE).drop(columns=_JOULES)
    totals = totals.join(contest.groupby(CHOICE)[_JOULES].sum(), on=CHOICE)
    value, low, high = _JOULES
    tied = totals[totals[low] <= totals.nsmallest(1, value)[high].item()]
    purpose = " and ".join(contests.purposes(contest))
    variant = contest["variant"].iloc[0].rpartition(", ")[0]
    about = {"purpose": purpose, "variant": variant, "candidates": len(totals)}
    about["unresolved"] = len(tried.drop_duplicates(CHOICE)) - len(totals)
    return pd.Series(needs.choose(tied, value) | about)
