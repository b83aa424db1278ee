"""A protocol is all that could change a result besides the device, the series and the program.

Its id is part of the key under which results are reused, so it must not change by accident: it is
a hash of the fields named here, and of nothing that Python or a message happens to say.
"""

import hashlib
import json

from cipherclock.plan.planned import Planned

VERSION = 2
TIMING_FIELDS = (
    "samples",
    "batch_ms",
    "calls",
    "warmup_ms",
    "pause_ms",
    "rest_ms",
    "limit_ms",
    "turns",
)


def id_of(planned: Planned) -> str:
    """The id of the protocol under which this series is measured."""
    experiment = planned.experiment
    settings = {name: getattr(experiment, name) for name in experiment.keyed} if experiment else {}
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
            for name, value in settings.items()
        },
    }
    if planned.jvm_options:
        fields["jvm_options"] = planned.jvm_options
    if planned.own and planned.own.licence:
        # Advice takes it from the runs.
        fields["licence"] = planned.own.licence
    own = _digest(json.dumps(fields, sort_keys=True))
    return f"{own}-{_digest(planned.declared.definition)}" if planned.declared else own


def answers_in(protocol_id: str) -> str:
    """What of it stands for the answers of a suite's own algorithm, which may have been wrong."""
    return protocol_id.partition("-")[2]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
