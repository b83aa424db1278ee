"""Our rate for AES-128-GCM at 16 KiB over that of this machine's `openssl speed`."""

import json
import re
import statistics
import subprocess

from cipherclock import payload, plan, spec, suite

PAIRS = 20
SIZE_BYTES = 16384
# Among 20 sorted values, these two hold the median with a probability of 96%.
_INTERVAL_RANKS = (5, 14)


def ours_bytes_per_s() -> float:
    """One launch, with the default protocol and its proof of work."""
    case = {
        "libraries": "openssl",
        "algorithms": "aes-128-gcm",
        "operations": "encrypt",
        "sizes": SIZE_BYTES,
    }
    [planned] = plan.for_device(suite.Suite.model_validate({"cases": case}), None)
    [program] = payload.Payload().program(payload.host_abi(), "openssl", "native").files
    line = spec.line(planned, [SIZE_BYTES], "benchmark") + "\n"
    done = subprocess.run([program.path], input=line, capture_output=True, text=True, check=True)
    batches = json.loads(done.stdout)["samples"]
    return (
        1e9 * SIZE_BYTES / statistics.median(wall_ns / calls for calls, _, wall_ns, *_ in batches)
    )


def theirs_bytes_per_s() -> float:
    options = f"-elapsed -mr -seconds 1 -bytes {SIZE_BYTES} -evp aes-128-gcm".split()
    printed = subprocess.run(
        ["openssl", "speed", *options], capture_output=True, text=True, check=True
    )
    return float(re.findall(r"^\+F:.*:([\d.]+)$", printed.stdout, re.M)[0])


def main() -> None:
    pairs = [(ours_bytes_per_s(), theirs_bytes_per_s()) for _ in range(PAIRS)]
    ratios = sorted(ours / theirs for ours, theirs in pairs)
    ours, theirs = (statistics.median(rates) / 1e9 for rates in zip(*pairs, strict=True))
    subprocess.run(["openssl", "version"], check=True)
    low, high = (ratios[rank] for rank in _INTERVAL_RANKS)
    print(f"ours {ours:.2f} GB/s, theirs {theirs:.2f} GB/s")
    print(
        f"median ratio of {PAIRS} pairs: {statistics.median(ratios):.2f} ({low:.2f} to {high:.2f})"
    )


if __name__ == "__main__":
    main()
