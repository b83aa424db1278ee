"""The notebook stages: run a notebook's script and keep the executed copy."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jupytext
import yaml
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from cipherclock.common import text
from cipherclock.common.console import warn
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.common.files import unchanged, write_atomically
from cipherclock.common.garbage import OBJECTS_PER_COLLECTION

# Found without importing it, which would load pandas.
_LIBRARY = Path(str(getattr(find_spec("cipherstats"), "origin", ""))).parent
_ANSI_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class _ThisInterpreter(KernelSpecManager):
    """An installed kernel called python3 may belong to another environment."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        first = f"__import__('gc').set_threshold({OBJECTS_PER_COLLECTION})"
        options = ["--HistoryManager.enabled=False", f"--IPKernelApp.exec_lines={first}"]
        return KernelSpec(argv=[*launch, *options], language="python")


def execute(name: str, study: Path) -> Path:
    """Run `notebooks/<name>.py` in the study folder; return `results/notebooks/<name>.ipynb`."""
    script = study / "notebooks" / f"{name}.py"
    executed = study / "results" / "notebooks" / f"{name}.ipynb"
    with unchanged(script, *_LIBRARY.rglob("*.py")):
        content = _executed(script, executed, study)
    write_atomically(executed, f"{content}\n".encode())
    return executed


def _executed(script: Path, executed: Path, study: Path) -> str:
    notebook = _read(script)
    # Nothing from an earlier run may pass for a result of this one.
    executed.unlink(missing_ok=True)
    for kind in ("figures", "tables"):
        folder = study / "results" / kind / script.stem
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)

    try:
        _run(notebook, script.stem, study)
    except CellExecutionError as error:
        cause = _ANSI_COLOUR.sub("", f"{error.ename}: {error.evalue}")
        remedy = "Correct that cell, or open the notebook in Jupyter to see the traceback."
        raise CipherclockError(_failed_cell(script, notebook), cause, remedy) from None
    except (DeadKernelError, RuntimeError) as error:
        cause = f"the notebook's Python process ended ({error})"
        raise CipherclockError(script, cause, "Check that memory did not run out.") from None

    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        # Warnings name files of this machine, so they go to the terminal and not into a result.
        for stream in [out for out in cell.get("outputs", []) if out.get("name") == "stderr"]:
            warn(f"{script}: {stream.text.strip()}")
            cell.outputs.remove(stream)
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    return str(jupytext.writes(notebook, "ipynb"))


def _read(script: Path) -> Any:
    if not script.exists():
        names = ", ".join(sorted(path.stem for path in script.parent.glob("*.py"))) or "none"
        raise InputError(script, "no such notebook", f"This study has: {names}.")
    try:
        return jupytext.reads(text.read(script), "py:percent")
    except (ValueError, yaml.YAMLError) as error:
        cause = f"cannot be read as a notebook ({' '.join(str(error).split())})"
        raise InputError(script, cause, "Save it in jupytext's percent format.") from None


def _run(notebook: Any, name: str, study: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="cipherclock-") as private:
        manager = AsyncKernelManager(kernel_spec_manager=_ThisInterpreter())
        manager.connection_file = f"{private}/kernel.json"
        if os.name == "posix":
            # Unlike ports, these sockets are closed to other users and cannot collide.
            manager.transport, manager.ip = "ipc", f"{private}/k"
        # A graceful end takes up to three seconds, so a last cell closes what was left open.
        cells = [*notebook.cells, *jupytext.reads("# %%\n%reset -f", "py:percent").cells]
        client = NotebookClient(
            type(notebook)(notebook, cells=cells),
            km=manager,
            record_timing=False,
            coalesce_streams=True,
            shutdown_kernel="immediate",
        )
        # The user's IPython profile and a random hash seed could each change the output.
        environment = {**os.environ, "IPYTHONDIR": private, "PYTHONHASHSEED": "0"}
        # Without it, cipherstats.page saves under scratch/.
        environment["CIPHERSTATS_NOTEBOOK"] = name
        options = {"cwd": str(study), "env": environment, "stderr": subprocess.DEVNULL}
        # On the main thread nbclient would catch Ctrl-C and turn it into an error of its own.
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(client.execute, cleanup_kc=True, **options).result()
            except KeyboardInterrupt:
                # With its kernel gone the worker ends at once; one not yet started ends by itself.
                if process := getattr(manager.provisioner, "process", None):
                    process.kill()
                raise


def _failed_cell(script: Path, notebook: Any) -> str:
    """The script, and the line at which the cell with the error starts."""
    source = text.read(script)
    position = 0
    for cell in notebook.cells:
        if cell.cell_type != "code" or (found := source.find(cell.source, position)) < 0:
            continue
        if any(output.output_type == "error" for output in cell.outputs):
            line = source.count("\n", 0, found) + 1
            return f"{script}:{line}"
        position = found + len(cell.source)
    return str(script)
