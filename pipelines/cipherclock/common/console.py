"""What is printed for people: tables on standard output, and messages on standard error."""

import codecs
import io
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Names of files and devices are text, never markup.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

# One character each, so that a table's columns stay in line.
_STAND_INS = {
    "\u00b5": "u",
    "\u03bc": "u",
    "\u00d7": "x",
    "\u2013": "-",
    "\u2212": "-",
    "\u00b0": " ",
}

# Wide enough that a pipe gets one line per row.
_PIPED_COLUMNS = 400


def tolerate_any_locale() -> None:
    """Print a stand-in for each character that the terminal's encoding lacks."""
    codecs.register_error("stand-in", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stand-in")


def _stand_in(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    if "\udc80" <= character <= "\udcff":
        # A byte of a file's name that the locale could not decode goes out as it came in.
        return character.encode("ascii", "surrogateescape"), error.start + 1
    return _STAND_INS.get(character, "?"), error.start + 1


def say(message: str) -> None:
    console.print(message)


def warn(message: str) -> None:
    console.print(f"warning: {message}", style="yellow")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def show_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table on standard output."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    output = Console(markup=False, highlight=False, emoji=False)
    if not output.is_terminal:
        output.width = _PIPED_COLUMNS
    output.print(title, table, "", sep="\n")
