"""How precise the times in a raw run are, for the measure stage to decide on more rounds."""

from pathlib import Path

from cipherclock.measure.campaign import Reach
from cipherclock.raw.schema import Series


def of(raw: Path) -> dict[Series, Reach]:
    """Of the widest interval of each series that has any."""
    # Imported late: only a suite that asks for a precision needs them while measuring.
    import numpy as np

    from cipherclock.tidy import tidy
    from cipherstats import launch_medians
    from cipherstats.core.keys import CASE, group_ids
    from cipherstats.present import views
    from cipherstats.stats import intervals
    from cipherstats.timing import drift

    launches = launch_medians(tidy.load([raw]).samples)
    summary = views.conditions(launches)
    whole = np.log(summary["time_ns_high"] / summary["time_ns"])
    error = drift.of_times(launches, group_ids(launches, CASE))
    of_drift = error * intervals.critical_t(summary["launches_used"].to_numpy() - 1.0)
    rows = summary.assign(
        of_launches=np.sqrt(np.maximum(whole**2 - of_drift**2, 0)), of_drift=of_drift
    )
    return {
        Series(*(row[name] for name in Series.__struct_fields__)): Reach(
            row["of_launches"], row["of_drift"]
        )
        for row in rows[np.isfinite(whole)].sort_values("of_launches").to_dict("records")
    }
