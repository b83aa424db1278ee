"""The time to generate an RSA key, whose heavy tail no single figure shows."""

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import KEY, as_text, by_device
from cipherstats.studies import shared

_FIGURES = {
    "least_ns": "least",
    "median_ns": "median",
    "mean_ns": "mean",
    "p90_ns": "90th percentile",
    "most_ns": "most",
}


def distribution(samples: pd.DataFrame) -> pd.DataFrame:
    """Each sample is one key. Keys are pooled over launches, since chance dwarfs the drift."""
    keys = as_text(samples[samples["operation"] == "keygen"])
    times_ns = keys[keys["algorithm"].str.startswith("rsa")].groupby(list(KEY))["time_ns"]
    figures = (
        times_ns.min(),
        times_ns.median(),
        times_ns.mean(),
        times_ns.quantile(0.9),
        times_ns.max(),
    )
    return pd.DataFrame(
        {"keys": times_ns.size(), **dict(zip(_FIGURES, figures, strict=True))}
    ).reset_index()


def bars(table: pd.DataFrame) -> pd.DataFrame:
    long = table.melt(list(KEY), list(_FIGURES), "figure", "time_ns")
    return long.assign(
        time=long["time_ns"] / 1e6,
        panel=long["algorithm"],
        row=shared.named(long, labels.contender),
        group=long["figure"].map(_FIGURES),
    )


def answer(table: pd.DataFrame) -> list[str]:
    table = table.assign(tail=table["most_ns"] / table["median_ns"])
    return [
        f"{title}: the slowest of {labels.count(row['keys'], 'key')} of {row['algorithm']} in "
        f"{row['library']} took {labels.number(row['tail'])} times the median of "
        f"{labels.quantity(row, 'median_ns')}."
        for title, rows in by_device(table)
        for row in rows.nlargest(1, "tail").to_dict("records")
    ] or [shared.lacking("ometov2021")]
