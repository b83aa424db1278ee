"""The size model and the audit as cipherclock 0.1.0 had them."""

from functools import partial

import numpy as np
import pandas as pd

from cipherstats import audit, size_model
from cipherstats.core.keys import group_ids
from cipherstats.size_model import lines
from cipherstats.stats import gamma
from cipherstats.stats.intervals import means

_LATER_RULES = ("copied-block", "steep-growth")


def findings(samples: pd.DataFrame) -> pd.DataFrame:
    found = audit.findings(samples)
    return found[~found["rule"].isin(_LATER_RULES)]


def segments(launches: pd.DataFrame) -> pd.DataFrame:
    """Every intercept was called a fixed cost."""
    return size_model.model.model(
        launches, partial(lines.fit_segments, across=_mean_lines)
    ).segments


def _mean_lines(points: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each launch had a fit of its own, and their arithmetic mean was the series' line."""
    data = lines.regression(points, group_ids(points, ["segment", "launch"]))
    coefficients = gamma.fit(data)
    first = np.unique(data.line, return_index=True)[1]
    own = points[["segment", "launch"]].take(first).reset_index(drop=True)
    names, segment = np.unique(own["segment"], return_inverse=True)
    residual = np.log(data.y / data.predict(coefficients))
    misfit, p_value = lines.lack_of_fit(points, residual, np.bincount(segment))
    columns = {
        **means(coefficients[0], segment, len(names)).columns("fixed_ns"),
        **means(coefficients[1], segment, len(names)).columns("per_byte_ns"),
        "misfit": misfit,
        "lack_of_fit_p": p_value,
    }
    return pd.DataFrame(columns, index=names).assign(basis="launches"), own
