"""Run as a program: calls a user's function once, with arguments and results as JSON."""

import faulthandler
import json
import os
import runpy
import sys
from pathlib import Path


def main(path: str, name: str, limit_s: str) -> None:
    # What the function prints must not join its result.
    out = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    faulthandler.enable()
    faulthandler.dump_traceback_later(float(limit_s), exit=True)
    arguments = map(bytes.fromhex, json.load(sys.stdin))
    sys.path.insert(0, str(Path(path).parent))
    if not callable(function := runpy.run_path(path).get(name)):
        sys.exit(f"there is no function {name}")
    result = function(*arguments)
    parts = result if isinstance(result, tuple) else (result,)
    for part in parts:
        if not isinstance(part, bytes | bytearray | memoryview):
            sys.exit(f"it returned {type(part).__name__}, and not bytes")
    with out:
        json.dump([part.hex() for part in parts], out)


if __name__ == "__main__":
    main(*sys.argv[1:])
