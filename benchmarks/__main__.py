"""Measures the parts that are named, or all of them, and prints their tables in Markdown."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import (
    arm64,
    empty,
    gate,
    growth,
    interleaving,
    jmh,
    libraries,
    mean,
    precision,
    report,
    waiting,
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
    "interleaving": interleaving.rows,
    "precision": precision.rows,
    "mean": mean.rows,
    "gate": gate.rows,
    "growth": growth.rows,
    "limits": growth.limit_rows,
    "explorer": report.explorer_rows,
}
_AGAINST_A_VERSION = {
    "first": waiting.first_rows,
    "second": waiting.second_rows,
    "large": waiting.large_rows,
}


def parse(words: list[str]) -> tuple[dict[str, Callable[[int], Iterator[Row]]], int]:
    """The parts that a command line asks for, and its number of pairs."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(_PARTS)}")
    parser.add_argument("--pairs", type=int, default=20, help="per row (default: %(default)s)")
    parser.add_argument(
        "--against",
        type=Path,
        metavar="BIN",
        help=f"another version's .venv/bin; adds {', '.join(_AGAINST_A_VERSION)}",
    )
    arguments, parts = parser.parse_args(words), dict(_PARTS)
    for name, rows in _AGAINST_A_VERSION.items():
        if arguments.against:
            parts[name] = partial(rows, arguments.against.absolute())
        elif name in arguments.parts:
            parser.error(f"the part {name} needs --against.")
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part {min(unknown)}. Choose from {', '.join(parts)}.")
    if arguments.pairs < 2:
        parser.error("--pairs must be at least 2.")
    return {name: parts[name] for name in arguments.parts or parts}, arguments.pairs


def main() -> int:
    parts, pairs = parse(sys.argv[1:])
    missed = False
    for name, rows in parts.items():
        print(f"\n{name}\n\n{HEADER}", flush=True)
        for row in rows(pairs):
            print(row, flush=True)
            missed |= row.verdict == "missed"
    return int(missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CipherclockError as error:
        sys.exit(str(error))
