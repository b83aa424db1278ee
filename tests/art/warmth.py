"""A benchmark, not a test: whether ART is warm, and whether its heap keeps meeting new pages.

    PYTHONPATH=tests python -m art.warmth [PAIRS]

It gives our time over that after four times the warm-up, and what the further warm-up cost.
"""

import resource
import statistics
import sys
from typing import NamedTuple

from art import runtime
from cipherclock.plan.timing import JavaTiming
from payloads import measure


class Launch(NamedTuple):
    times_ns: dict
    faults: int
    user_s: float
    system_s: float


def launch(library, warmup_ms):
    plans = runtime.select(library, "aes-128-gcm", {"warmup_ms": warmup_ms}, operations="encrypt")
    command = runtime.command(library, "-Xusejit:true")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cases = measure(command, plans)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    # The best batch, since a slow spell of the machine is not what is asked.
    times_ns = {
        case["size_bytes"]: min(cpu_ns / calls for calls, _, _, cpu_ns, *_ in case["samples"])
        for case in cases
    }
    used = ("ru_minflt", "ru_utime", "ru_stime")
    return Launch(times_ns, *(getattr(after, name) - getattr(before, name) for name in used))


def show(library, pairs):
    for size_bytes in pairs[0][0].times_ns:
        ratios = [usual.times_ns[size_bytes] / warm.times_ns[size_bytes] for usual, warm in pairs]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{library}, {size_bytes} B: {statistics.median(ratios):.2f} ({spread})")
    faults, user_s, system_s = (
        sum(getattr(warm, name) - getattr(usual, name) for usual, warm in pairs)
        for name in ("faults", "user_s", "system_s")
    )
    cpu_s = user_s + system_s
    print(
        f"{library}, in {cpu_s:.1f} s of further CPU time: {faults / cpu_s:,.0f} page faults "
        f"a second, and {system_s / cpu_s:.0%} of that time in the kernel",
        flush=True,
    )


if __name__ == "__main__":
    count, usual_ms = int(sys.argv[1]) if sys.argv[1:] else 3, JavaTiming().warmup_ms
    for name in ("bouncycastle", "platform"):
        show(name, [(launch(name, usual_ms), launch(name, 4 * usual_ms)) for _ in range(count)])
