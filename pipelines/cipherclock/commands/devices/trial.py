"""Measures one case for real, with its proof of work, and keeps only how that went."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from cipherclock.device.station import Station
from cipherclock.measure import measure
from cipherclock.measure.campaign import Campaign
from cipherclock.plan.suite import Suite
from cipherclock.raw.results import Context, Joiner, Result
from cipherclock.raw.schema import Route, Status
from cipherclock.raw.store import Store

_BRIEF = {"samples": 1, "batch_ms": 1, "warmup_ms": 0}
_CIPHER = {"algorithms": "aes-128-gcm", "operations": "encrypt", "sizes": 64}
_LADDER = {"algorithms": "aes-128-ctr", "experiment": "jni", "jni": {"warmup_ms": 0}}


class Trial(NamedTuple):
    result: Result
    context: Context


def run(station: Station, library: str, route: Route) -> Trial:
    case: dict[str, object] = {**_CIPHER, "libraries": library}
    if library == "jni":
        case |= {**_LADDER, "libraries": "platform"}
    if route == Route.APK:
        case["android_routes"] = route
    suite = Suite.model_validate(
        {
            **{"rounds": 1, "cases": case, "protocol": {"native": _BRIEF, "java": _BRIEF}},
            **{"sensors": {"probe_s": 0.01}, "cool_down": {"limit_s": 0}},
        }
    )
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(Path(scratch))
        measure.measure_one(Campaign("checkup", suite, 0, station.payload, store), station)
        joiner = Joiner()
        results = list(joiner.add(store.log("checkup", station.device.id).read()[0]))
    # The ladder has several rungs, and the worst speaks for it.
    worst = min(
        results,
        key=lambda each: (each.status == Status.MEASURED, each.key.series.library != library),
    )
    return Trial(worst, joiner.contexts[worst.run.run])
