"""A benchmark, not a test: on ART, our time over that after four times the warm-up."""

import statistics

from art import runtime
from cipherclock.plan.timing import JavaTiming
from payloads import measure

PAIRS = 3


def times_ns(library, warmup_ms):
    timing = {"warmup_ms": warmup_ms}
    plans = runtime.select(library, "aes-128-gcm", timing, operations="encrypt")
    cases = measure(runtime.command(library, "-Xusejit:true"), plans)
    # The best batch, since a slow spell of the machine is not what is asked.
    return {
        case["size_bytes"]: min(wall_ns / calls for calls, _, wall_ns, *_ in case["samples"])
        for case in cases
    }


if __name__ == "__main__":
    for library in ("bouncycastle", "platform"):
        usual_ms = JavaTiming().warmup_ms
        pairs = [
            (times_ns(library, usual_ms), times_ns(library, 4 * usual_ms)) for _ in range(PAIRS)
        ]
        for size_bytes in pairs[0][0]:
            ratios = [usual[size_bytes] / warm[size_bytes] for usual, warm in pairs]
            spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
            print(f"{library}, {size_bytes} B: {statistics.median(ratios):.2f} ({spread})")
