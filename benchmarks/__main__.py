"""Measures the parts that are named, or all of them, and prints their tables in Markdown."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import (
    analysis,
    arm64,
    campaigns,
    empty,
    gate,
    interleaving,
    jmh,
    libraries,
    precision,
    report,
    spread,
    warmth,
)
from benchmarks.rows import HEADER, Row
from cipherclock.common.errors import CipherclockError

_NATIVE = ("openssl", "wolfcrypt", "mbedtls", "cryptopp", "boringssl", "libsodium")
_PARTS: dict[str, Callable[[int], Iterator[Row]]] = {
    **{name: partial(libraries.rows, name) for name in _NATIVE},
    "arm64": arm64.rows,
    "jmh": jmh.rows,
    "warmth": warmth.rows,
    "empty": empty.rows,
    "spread": spread.rows,
    "interleaving": interleaving.rows,
    "precision": precision.rows,
    "gate": gate.rows,
    "stage": campaigns.stage_rows,
    "adb": campaigns.adb_rows,
    "analyze": analysis.rows,
    "repro": campaigns.repro_rows,
    "after": campaigns.after_measure_rows,
    "explorer": report.explorer_rows,
    "large": report.pipeline_rows,
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(_PARTS)}")
    parser.add_argument("--pairs", type=int, default=20, help="per row (default: %(default)s)")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(_PARTS):
        parser.error(f"unknown part {min(unknown)}. Choose from {', '.join(_PARTS)}.")
    if arguments.pairs < 2:
        parser.error("--pairs must be at least 2.")
    missed = False
    for name in arguments.parts or _PARTS:
        print(f"\n{name}\n\n{HEADER}", flush=True)
        for row in _PARTS[name](arguments.pairs):
            print(row, flush=True)
            missed |= row.verdict == "missed"
    return int(missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CipherclockError as error:
        sys.exit(str(error))
