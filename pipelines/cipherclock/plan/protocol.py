"""A protocol is all that could change a result besides the device, the series and the program.

Its id is part of the key under which results are reused, so it must not change by accident: it is
a hash of the fields named here, and of nothing that Python or a message happens to say.
"""

import hashlib
import json

from cipherclock.plan.planned import Planned

VERSION = 2
FIRST_TIMING_FIELDS = ("samples", "batch_ms", "calls", "warmup_ms", "pause_ms", "rest_ms")
TIMING_FIELDS = (*FIRST_TIMING_FIELDS, "limit_ms", "turns")


def id_of(planned: Planned) -> str:
    fields = {
        "version": VERSION,
        "timing": {name: float(getattr(planned.timing, name)) for name in TIMING_FIELDS},
        # A launch's other sizes shape its caches and its JIT.
        "sizes_bytes": planned.sizes_bytes,
        "folder": planned.variant.folder,
        "files": [each.file.sha256 for each in planned.variant.files],
        "ruled_out": bool(planned.unsupported),
        "experiment": {
            name: float(value) if isinstance(value, int) else value
            for name, value in _settings(planned).items()
        },
    }
    if planned.jvm_options:
        fields["jvm_options"] = planned.jvm_options
    return _hash(json.dumps(fields, sort_keys=True))


def first_id_of(planned: Planned) -> str:
    """The id that cipherclock 0.1.0 gave, under which its payloads' results are still reused."""
    timing = [float(getattr(planned.timing, name)) for name in FIRST_TIMING_FIELDS]
    place = (planned.variant.folder, *(each.file.sha256 for each in planned.variant.files))
    parts: tuple[object, ...] = (timing, planned.sizes_bytes, place, planned.unsupported)
    if planned.experiment:
        title = planned.experiment.name.title().replace("-", "")
        settings = ", ".join(f"{name}={value!r}" for name, value in _settings(planned).items())
        parts += (f"{title}({settings})",)
    return _hash(repr(parts))


def _settings(planned: Planned) -> dict[str, object]:
    experiment = planned.experiment
    return {name: getattr(experiment, name) for name in experiment.keyed} if experiment else {}


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
