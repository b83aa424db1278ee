"""The line that tells a payload what to run. device_payloads/native/spec.h has its grammar."""

import hashlib
from collections.abc import Sequence

from cipherclock import reference
from cipherclock.plan import Planned
from cipherclock.reference.data import Words

# A JIT counts calls, so Java warms up on this small size too. It is never reported.
_PRIMER_BYTES = 256
# Sampling ends early if one call fills many batches, as at 64 MiB.
_LIMIT_FACTOR = 3
_MIN_LIMIT_MS = 1000
_FACTS = (
    "family",
    "primitive",
    "key_bits",
    "mode",
    "padding",
    "digest",
    "nonce_bytes",
    "tag_bytes",
)


def line(planned: Planned, sizes_bytes: Sequence[int], seed: str) -> str:
    """`seed` decides the messages, so each round has a challenge of its own."""
    series, algorithm, timing = planned.series, planned.algorithm, planned.timing
    sections: list[Words] = []
    cases = [(size_bytes, False) for size_bytes in sizes_bytes]
    if planned.is_java and algorithm.max_bytes is None and max(sizes_bytes) > _PRIMER_BYTES:
        cases.append((_PRIMER_BYTES, True))
    for size_bytes, is_primer in cases:
        name = f"{seed} {algorithm.name} {series.operation} {size_bytes} {is_primer}"
        # Within a signed 64-bit integer, for Java.
        number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
        proof = reference.proof(algorithm, series.operation, size_bytes, number)
        sections.append(
            {"case": size_bytes, "primer": int(is_primer), "seed": number, **proof.case}
        )
    launch = {
        "library": series.library,
        "route": series.route,
        "algorithm": algorithm.name,
        "operation": series.operation,
        **{fact: getattr(algorithm, fact) for fact in _FACTS},
        "samples": timing.samples,
        "batch_ns": round(timing.batch_ms * 1e6),
        "warmup_ns": round(timing.warmup_ms * 1e6),
        "limit_ns": round(
            max(_MIN_LIMIT_MS, _LIMIT_FACTOR * timing.samples * timing.batch_ms) * 1e6
        ),
        **proof.launch,
    }
    return " ".join(
        f"{name}={value.hex() if isinstance(value, bytes) else value}"
        for section in (launch, *sections)
        for name, value in section.items()
    )
