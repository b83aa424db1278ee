"""The notebooks stage: runs those whose inputs changed, side by side, each in its own process."""

import gc
import hashlib
import importlib
import io
import json
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import metadata
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import jupytext
import yaml

import cipherstats
from cipherclock.common import files, text
from cipherclock.common.console import say, warn
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.report import kernel, settings
from cipherclock.report.pages import chapters
from cipherclock.results import tables
from cipherstats import page
from cipherstats.io import parquet
from cipherstats.io.csv_file import save_csv
from cipherstats.present import styles

_KEPT_FIGURES = Path("build/figures")
_CODE = (Path(cipherstats.__file__).parent, Path(__file__).parent)
_OF_NO_CAMPAIGN = ("validation",)
# Begun first, so that the others fill the time beside them.
_SLOWEST = ("time_against_size", "throughput", "perez2018", "validation", "by_hand", "heat")
_LOADED_ON_FIRST_USE = ("pyarrow.dataset", "matplotlib.backends.backend_pdf")
# Each takes up to 300 MB.
_MOST_AT_ONCE = 4


def run(study: Path, sections: Sequence[str] = ()) -> None:
    """Bring results/notebooks, results/figures and results/tables up to date."""
    scripts = settings.scripts(study, sections)
    sources = [
        path for folder in _CODE for path in folder.rglob("*.*") if path.suffix in (".py", ".jinja")
    ]
    with files.unchanged(*scripts.values(), *sources):
        versions = map(metadata.version, ["cipherclock", "matplotlib", "pandas"])
        code = _digest(sources, *versions)
        inputs = _inputs(study, scripts, code)
        due = [name for name in scripts if not _is_current(study, name, inputs[name])]
        # Then the stage was forced, or a setting changed. A user's notebook may read anything.
        due = due or [name for name in scripts if not settings.is_built_in(scripts[name])]
        # A record is begun before its notebook runs, so that even a killed run's files are known.
        earlier = {path.stem for path in study.glob("results/notebooks/[!.]*.ipynb")}
        earlier |= {path.stem[1:] for path in study.glob("results/notebooks/.[!.]*.sha256")}
        for name in {*due, *(earlier - set(scripts))}:
            _remove(study, name)
        for name in due:
            files.write_atomically(_record(study, name), b"")
        tables.publish(study)
        errors = []
        for name, error in _side_by_side(study, {name: scripts[name] for name in due}, code):
            if error:
                _remove(study, name)
                errors.append(error)
            else:
                _record(study, name).write_bytes(_made(study, name, inputs[name]))
    for error in errors[1:]:
        say(str(error))
    if errors:
        raise errors[0]
    (study / "results/figures").mkdir(exist_ok=True)
    save_csv(chapters.index(list(scripts), study / "results"), study / chapters.INDEX)


def _inputs(study: Path, scripts: Mapping[str, Path], code: str) -> dict[str, str]:
    """A hash of all that each notebook is made from."""
    tidy = study / parquet.FOLDER
    data = _digest([*tidy.iterdir(), *(study / tables.STORED).iterdir()])
    style = _digest(tidy.glob(styles.FILE))
    digests = {}
    for name, path in scripts.items():
        is_fixed = name in _OF_NO_CAMPAIGN and settings.is_built_in(path)
        read = [] if settings.is_built_in(path) else settings.shared_files(study)
        digests[name] = _digest(
            [*settings.with_imported(path), *read], code, style if is_fixed else data
        )
    return digests


def _outputs(study: Path, name: str) -> tuple[Path, Path, Path]:
    results = study / "results"
    return (
        results / f"notebooks/{name}.ipynb",
        results / "figures" / name,
        results / "tables" / name,
    )


def _record(study: Path, name: str) -> Path:
    """Holds a hash of what a notebook was made from, and of what it made."""
    return study / f"results/notebooks/.{name}.sha256"


def _made(study: Path, name: str, inputs: str) -> bytes:
    executed, *folders = _outputs(study, name)
    made = [executed, *(path for each in folders for path in each.rglob("*"))]
    return _digest(made, inputs).encode()


def _is_current(study: Path, name: str, inputs: str) -> bool:
    record = _record(study, name)
    return record.is_file() and record.read_bytes() == _made(study, name, inputs)


def _remove(study: Path, name: str) -> None:
    executed, *folders = _outputs(study, name)
    executed.unlink(missing_ok=True)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    _record(study, name).unlink(missing_ok=True)


def _digest(paths: Iterable[Path], *words: str) -> str:
    contents = sorted((path.name, files.sha256(path)) for path in paths if path.is_file())
    return hashlib.sha256(json.dumps([contents, words]).encode()).hexdigest()


def _side_by_side(
    study: Path, scripts: Mapping[str, Path], code: str
) -> Iterator[tuple[str, CipherclockError | None]]:
    """Each notebook as it ends. A fork starts with the libraries loaded, and shares no state."""
    kept = study.resolve() / _KEPT_FIGURES / code[:16]
    for other in set(kept.parent.glob("[0-9a-f]" * 16)) - {kept}:
        shutil.rmtree(other, ignore_errors=True)
    is_linux = sys.platform == "linux"
    context: Any = multiprocessing.get_context("fork" if is_linux else "spawn")
    cores = len(os.sched_getaffinity(0)) if is_linux else os.cpu_count() or 1
    waiting = sorted(scripts, key=lambda name: (*_SLOWEST, name).index(name))
    running: dict[Any, tuple[str, BaseProcess]] = {}
    for library in _LOADED_ON_FIRST_USE:
        importlib.import_module(library)
    jupytext.reads("# %%", "py:percent")
    # Or each fork would copy every object that it inherits, just to look for garbage.
    gc.freeze()
    try:
        while waiting or running:
            while waiting and len(running) < min(cores, _MOST_AT_ONCE):
                name, (ours, theirs) = waiting.pop(0), context.Pipe(duplex=False)
                say(f"Running the notebook {name}")
                process = context.Process(
                    target=_in_a_process, args=(study, scripts[name], kept, theirs)
                )
                process.start()
                theirs.close()
                running[ours] = name, process
            for ours in wait(list(running)):
                name, process = running[ours]
                error = _outcome(ours, scripts[name])
                process.join()
                del running[ours]
                yield name, error
    finally:
        for name, process in running.values():
            process.kill()
            process.join()
            _remove(study, name)


def _outcome(connection: Any, script: Path) -> CipherclockError | None:
    with connection:
        try:
            problem, warnings = connection.recv()
        except EOFError:
            cause = "the notebook's Python process ended"
            return CipherclockError(script, cause, "Check that memory did not run out.")
    # Warnings name files of this machine, so they go to the terminal and not into a result.
    if warnings:
        warn(f"{script}: {warnings}")
    return problem[0](*problem[1:]) if problem else None


def _in_a_process(study: Path, script: Path, kept: Path, connection: Connection) -> None:
    # On Ctrl-C the stage ends this process, which would otherwise print a traceback first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ |= {page.NOTEBOOK_VARIABLE: script.stem, page.FIGURES_VARIABLE: str(kept)}
    warnings, problem = io.StringIO(), None
    try:
        _execute(study.resolve(), script, warnings)
    except CipherclockError as error:
        problem = type(error), error.place, error.cause, error.remedy
    connection.send((problem, warnings.getvalue().strip()))


def _execute(study: Path, script: Path, warnings: io.StringIO) -> None:
    source = text.read(script)
    try:
        notebook = jupytext.reads(source, "py:percent")
    except (ValueError, yaml.YAMLError) as error:
        cause = f"cannot be read as a notebook ({' '.join(str(error).split())})"
        raise InputError(script, cause, "Save it in jupytext's percent format.") from None
    executed, *folders = _outputs(study, script.stem)
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    os.chdir(study)
    # The user's IPython profile could change the output.
    with tempfile.TemporaryDirectory() as profile:
        failure = kernel.execute(notebook, Path(profile), warnings)
    if failure:
        remedy = "Correct that cell, or open the notebook in Jupyter to see the traceback."
        line = _first_line(source, notebook.cells[: failure.cell + 1])
        raise CipherclockError(f"{script}:{line}", failure.cause, remedy)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    files.write_atomically(executed, f"{jupytext.writes(notebook, 'ipynb')}\n".encode())


def _first_line(source: str, cells: Sequence[Any]) -> int:
    """The line of the script at which the last of these cells starts."""
    start = end = 0
    for cell in cells:
        if cell.cell_type == "code" and (found := source.find(cell.source, end)) >= 0:
            start, end = found, found + len(cell.source)
    return source.count("\n", 0, start) + 1
