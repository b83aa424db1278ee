"""The batches of many cases, as one table."""

from array import array
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cipherclock.raw.results import Result
from cipherclock.raw.schema import Batch, Launch, Status
from cipherstats.core.keys import KEY, group_ids
from cipherstats.timing import calibration


class Batches:
    """Flat arrays, since an object per sample would not fit ten million of them."""

    _FIELDS = (
        "case",
        "sample",
        "calls",
        "start_ns",
        "wall_ns",
        "cpu_ns",
        "moved",
        "slept",
        "before_ns",
        "after_ns",
        "counted",
    )

    def __init__(self) -> None:
        self._values = array("q")

    def add(self, case: int, batches: Sequence[Batch], result: Result) -> None:
        origin_ns = result.launch.start_ns if isinstance(result.launch, Launch) else 0
        for sample, each in enumerate(batches):
            self._values.extend(
                (
                    case,
                    sample,
                    each.calls,
                    each.start_ns - origin_ns,
                    each.wall_ns,
                    each.cpu_ns,
                    each.moved,
                    each.slept,
                    each.before_ns,
                    each.after_ns,
                    each.counted,
                )
            )

    def table(self, cases: pd.DataFrame, *also: str) -> pd.DataFrame:
        """`also` names further columns of `cases` that each batch is to have."""
        values = np.frombuffer(self._values, dtype=np.int64).reshape(-1, len(self._FIELDS))
        measured = (cases["status"] == Status.MEASURED).to_numpy()[values[:, 0]]
        field = dict(
            zip(self._FIELDS, (values if measured.all() else values[measured]).T, strict=True)
        )
        pool = group_ids(cases, ["device", "campaign", "cluster", "route"])
        counted = cases["counts_cycles"].to_numpy()[field["case"]] & (field["counted"] > 0)
        labels = cases[[*KEY, "size_bytes", "launch", *also]]
        labels = labels.astype({name: "category" for name in (*KEY, "campaign") if name in labels})
        return (
            labels.take(field["case"])
            .reset_index(drop=True)
            .assign(
                sample=field["sample"],
                time_ns=field["wall_ns"] / field["calls"],
                cpu_ns=field["cpu_ns"] / field["calls"],
                calls=field["calls"],
                moved=field["moved"].astype(bool),
                slept=field["slept"].astype(bool),
                start_ns=field["start_ns"],
                yardstick=calibration.relative(
                    field["before_ns"], field["after_ns"], pool[field["case"]]
                ),
                cycles=np.where(counted, field["counted"] / field["calls"], np.nan),
            )
        )
