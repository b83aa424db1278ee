"""What got faster or slower between two campaigns."""

import pandas as pd

from cipherstats.comparison import compare
from cipherstats.keys import KEY
from cipherstats.summary import launch_medians

_CONTENDER = ["library", "route", "variant"]


def changes(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """For each case in both tables of samples, `ratio` is the time after over the time before.

    The two campaigns meet like two libraries in `compare`, except that no launches are paired.
    """
    launches = pd.concat(
        [launch_medians(after).assign(when="after"), launch_medians(before).assign(when="before")]
    ).astype(dict.fromkeys([*KEY, "launch"], "str"))
    launches["contender"] = launches.groupby(_CONTENDER).ngroup().astype("str")
    compared = compare(
        launches.assign(
            library=launches["when"],
            route="",
            variant=launches["contender"],
            launch=launches["when"] + launches["launch"],
        )
    )
    names = launches[["contender", *_CONTENDER]].drop_duplicates()
    named = compared.rename(columns={"variant": "contender"}).merge(names, on="contender")
    return named[[*KEY, "size_bytes", "ratio", "ratio_low", "ratio_high", "verdict"]]
