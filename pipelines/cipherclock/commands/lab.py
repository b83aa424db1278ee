"""Opens a study's notebooks in JupyterLab."""

import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from cipherclock.common.console import warn
from cipherclock.common.errors import CipherclockError, InputError


def start(options: Sequence[str]) -> None:
    """Becomes JupyterLab, with these options of its own."""
    if not Path("notebooks").is_dir():
        remedy = "Go to a study's folder, or make one with `cipherclock init`."
        raise InputError(Path.cwd(), "there is no folder notebooks here", remedy)
    if not find_spec("jupyterlab"):
        remedy = "Install it beside cipherclock: pip install jupyterlab. In a checkout, run ./lab."
        raise CipherclockError("JupyterLab", "it is not installed", remedy)
    if not Path("data/tidy").is_dir():
        warn("data/tidy is missing, and the notebooks read it. `dvc repro tidy` makes it.")
    # Its kernel is started as `python`, which must be the one that has cipherclock.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    opened = (
        "--LabApp.default_url=/lab/tree/notebooks/by_hand.ipynb"
        if Path("notebooks/by_hand.ipynb").exists()
        else "--LabApp.default_url=/lab/tree/notebooks"
    )
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", opened, *options])
