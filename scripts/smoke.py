"""Measures a small suite, and fails unless every library in it was measured over every route.

`cipherclock run` succeeds where a library is unsupported, as when a phone refuses its app. The
workflows in .github must not, since they are there to show that each one runs.
"""

import argparse
import csv
import subprocess
import sys
from pathlib import Path


def unmeasured(cases_csv: Path) -> list[str]:
    """Each library and route that has no measured case, with one of its reasons."""
    with cases_csv.open(encoding="utf-8", newline="") as file:
        cases = list(csv.DictReader(file))
    reasons = {(each["library"], each["route"]): each["reason"] for each in cases}
    measured = {(each["library"], each["route"]) for each in cases if each["status"] == "measured"}
    return [
        f"{library} was not measured over {route}: {reason}"
        for (library, route), reason in sorted(reasons.items())
        if (library, route) not in measured
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Further options go to `cipherclock run`.", allow_abbrev=False
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    known, further = parser.parse_known_args()
    run = [sys.executable, "-m", "cipherclock", "run", f"--out={known.out}", *further]
    if status := subprocess.run(run, check=False).returncode:
        return status
    lacking = unmeasured(known.out / "tables/cases.csv")
    print("\n".join(lacking) or "Every library was measured over every route.", file=sys.stderr)
    return 1 if lacking else 0


if __name__ == "__main__":
    sys.exit(main())
