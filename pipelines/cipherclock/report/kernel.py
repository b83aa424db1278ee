"""Executes one notebook in this process, with IPython, and keeps what its cells show."""

import base64
import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import pandas as pd
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from nbformat import NotebookNode, from_dict
from traitlets.config import Config


class Failure(NamedTuple):
    cell: int
    cause: str


class _Shell(InteractiveShell):
    outputs: list[NotebookNode]
    """Of the cell that is running."""

    def add(self, kind: str, **fields: object) -> None:
        # A notebook holds pictures in base 64, and nothing but JSON.
        text = json.dumps({"output_type": kind, **fields}, default=_encoded)
        self.outputs.append(from_dict(json.loads(text)))

    def enable_gui(self, gui: str | None = None) -> None:
        """Figures are shown inline, which needs no event loop."""

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """The stage reports the error, and a traceback would name this machine's files."""


class _Displayed(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **__: Any) -> None:
        _Shell.instance().add("display_data", data=data, metadata=metadata or {})

    def clear_output(self, wait: bool = False) -> None:
        _Shell.instance().outputs.clear()


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        """A notebook shows the cell's number by itself."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        _Shell.instance().add(
            "execute_result", data=format_dict, metadata=md_dict or {}, execution_count=None
        )


class _Printed(io.TextIOBase):
    def __init__(self, shell: _Shell) -> None:
        self._shell = shell

    def write(self, text: str) -> int:
        outputs = self._shell.outputs
        if outputs and outputs[-1].output_type == "stream":
            outputs[-1].text += text
        elif text:
            self._shell.add("stream", name="stdout", text=text)
        return len(text)


def execute(notebook: NotebookNode, profile: Path, warnings: io.StringIO) -> Failure | None:
    """Fill in the outputs, up to the first error. A process can do this only once."""
    InteractiveShell.clear_instance()
    shell: Any = _Shell.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        ipython_dir=str(profile),
        display_pub_class=_Displayed,
        displayhook_class=_LastValue,
    )
    # As in Jupyter.
    sys.path.insert(0, "")
    pd.set_option("display.max_columns", 20)
    matplotlib.rcParams["backend"] = "module://matplotlib_inline.backend_inline"
    code = [(at, cell) for at, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    for count, (at, cell) in enumerate(code, 1):
        shell.outputs = cell.outputs
        with redirect_stdout(_Printed(shell)), redirect_stderr(warnings):
            result = shell.run_cell(cell.source, store_history=True)
        if error := result.error_before_exec or result.error_in_exec:
            return Failure(at, f"{type(error).__name__}: {error}")
        for each in (cell, *(out for out in cell.outputs if "execution_count" in out)):
            each.execution_count = count
    # A forked process ends without closing the files that a notebook left open.
    shell.reset(new_session=False)
    return None


def _encoded(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
