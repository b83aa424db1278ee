"""Opens a study's notebooks in JupyterLab."""

import hashlib
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import jupytext

from cipherclock import params
from cipherclock.common.console import say, warn
from cipherclock.common.errors import CipherclockError
from cipherclock.report.settings import BUILT_IN


def start(options: Sequence[str]) -> None:
    """Becomes JupyterLab, with these options of its own."""
    params.require_study()
    if not find_spec("jupyterlab"):
        remedy = "Install it beside cipherclock: pip install jupyterlab. In a checkout, run ./lab."
        raise CipherclockError("JupyterLab", "it is not installed", remedy)
    if not Path("data/tidy").is_dir():
        warn("data/tidy is missing, and the notebooks read it. `dvc repro results` makes it.")
    folder = copy_built_in(Path())
    say(f"{folder} has copies of the built-in notebooks. To keep one, copy its .py to notebooks/.")
    # Its kernel is started as `python`, which must be the one that has cipherclock.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    opened = f"--LabApp.default_url=/lab/tree/{folder}/by_hand.ipynb"
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", opened, *options])


def copy_built_in(study: Path) -> Path:
    """Copy the built-in notebooks to try things in. Copies that are there already stay."""
    # Named by content, so that a new version neither overwrites the copies nor opens stale ones.
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in BUILT_IN.values()))
    folder = study / "scratch" / f"notebooks-{digest.hexdigest()[:6]}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, script in BUILT_IN.items():
        notebook = jupytext.read(script, fmt="py:percent")
        notebook.metadata["jupytext"] = {"formats": "ipynb,py:percent"}
        notebook.metadata["kernelspec"] = {
            "display_name": "Python 3",
            "language": "python",
            "name": "python3",
        }
        if not any(folder.glob(f"{name}.*")):
            jupytext.write(notebook, folder / f"{name}.ipynb")
            jupytext.write(notebook, folder / f"{name}.py", fmt="py:percent")
    return folder
