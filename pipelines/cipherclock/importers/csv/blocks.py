"""Splits a CSV into blocks of text cells, keeping the line of each row.

Arrow splits the regular blocks. It counts rows and not lines, and lets a stray quote swallow the
rest of a file, so the standard library splits the others.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from cipherclock.common.errors import InputError
from cipherclock.common.text import refuse_zero_bytes
from cipherclock.importers.columns import quoted
from cipherclock.importers.feedback import LeftOut

BLOCK_CHARS = 2 << 20
MAX_LINE_CHARS = 1 << 20
# How much of a file's start tells its format, and how far down a title may push the header.
HEAD_CHARS, _HEADER_SEARCH_LINES = 100_000, 100


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    cells: list[str]

    @property
    def width(self) -> int:
        """Spreadsheets pad rows with empty cells, which are no columns."""
        return max(index for index, cell in enumerate(self.cells) if cell.strip()) + 1


@dataclass(frozen=True)
class Block:
    lines: NDArray[np.int32]
    columns: list[pa.Array]


def possible_headers(head: str) -> Iterator[Header]:
    """Each of the first lines, split by each separator."""
    for number, line in enumerate(head.split("\n")[:_HEADER_SEARCH_LINES], start=1):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            yield Header(number, separator, cells)


def letters(cell: str) -> str:
    """A heading whatever its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", cell.lower())


def read(path: Path, stream: TextIO, header: Header, at: int, left_out: LeftOut) -> Iterator[Block]:
    """The rows, less the header's copies and empty rows, which have no digit in cell `at`."""
    for _ in range(header.line):
        stream.readline()
    line = header.line + 1
    while text := stream.read(BLOCK_CHARS):
        text += _rest_of_line(path, stream, line, text)
        refuse_zero_bytes(path, text, line)
        if not text.endswith("\n"):
            text += "\n"
        block = _split_quickly(text, header, line)
        if block:
            line += len(block.lines)
        else:
            block, line = _split_carefully(path, text, stream, header, line, left_out)
        kept = np.ones(len(block.lines), np.bool_)
        for row in np.flatnonzero(~np.asarray(pc.match_substring_regex(block.columns[at], r"\d"))):
            cells = [letters(column[row].as_py()) for column in block.columns]
            kept[row] = any(cells) and cells != [*map(letters, header.cells[: header.width])]
        columns = block.columns if kept.all() else [each.filter(kept) for each in block.columns]
        yield Block(block.lines[kept], columns)


def _rest_of_line(path: Path, stream: TextIO, line: int, before: str = "") -> str:
    """`before` is the text that has been read since the start of `line`."""
    text = stream.readline(MAX_LINE_CHARS)
    if len(text) == MAX_LINE_CHARS:
        line += before.count("\n")
        cause = f"the line is longer than the limit of {MAX_LINE_CHARS:,} characters"
        raise InputError(f"{path}:{line}", cause, "Write one sample on each line.")
    return text


def _split_quickly(text: str, header: Header, first_line: int) -> Block | None:
    """With Arrow, if every line is one row of the header's length."""
    content = np.frombuffer(text.encode(), np.uint8)
    if '"' in text:
        last_line = text[text.rfind("\n", 0, -1) + 1 :]
        # Arrow takes a quote after a space as text. NumPy searches several times as fast as str.
        is_spaced = (content[:-1] == ord(" ")) & (content[1:] == ord('"'))
        if last_line.count('"') % 2 or is_spaced.any():
            return None
    names = [str(index) for index in range(len(header.cells))]
    reading = pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 25)
    parsing = pyarrow.csv.ParseOptions(delimiter=header.separator, ignore_empty_lines=False)
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    try:
        table = pyarrow.csv.read_csv(pa.py_buffer(content), reading, parsing, as_text)
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    padding = columns[header.width :]
    line_count = np.count_nonzero(content == ord("\n"))
    if len(table) != line_count or any(c.unique().to_pylist() != [""] for c in padding):
        return None
    lines = np.arange(first_line, first_line + len(table), dtype=np.int32)
    return Block(lines, columns[: header.width])


def _split_carefully(
    path: Path, text: str, stream: TextIO, header: Header, line: int, left_out: LeftOut
) -> tuple[Block, int]:
    """Row by row, and the line after the last. Reads on if the text ends inside quotes."""
    end = line + text.count("\n")
    source: list[str] = []

    def feed() -> Iterator[str]:
        pending = io.StringIO(text)
        while part := pending.readline() or _rest_of_line(path, stream, line):
            source.append(part)
            yield part

    reader = csv.reader(feed(), delimiter=header.separator, skipinitialspace=True)
    width = header.width
    lines, rows = [], []
    while line < end:
        try:
            row = next(reader)
            if len(source) > 1:
                # A stray quote would otherwise swallow the rows below it.
                list(csv.reader(source, reader.dialect, strict=True))
        except csv.Error:
            cause = "a quote that opens here is not closed, or a cell is far too long"
            raise InputError(f"{path}:{line}", cause, "Close or remove the quote.") from None
        if len(row) >= width and not "".join(row[width:]).strip():
            lines.append(line)
            rows.append(row[:width])
        elif not re.match(r"\s*(#|$)", "".join(row)):
            cause = f"the header has {width} cells, but {quoted(source[0])} has {len(row)}"
            if len(row) > width:
                remedy = (
                    "Put quotes around a cell that holds the separator, such as a decimal comma."
                )
                raise InputError(f"{path}:{line}", cause, remedy)
            left_out.add(InputError(f"{path}:{line}", cause, "Complete the row."))
        line += len(source)
        source.clear()
    columns = [pa.array([row[index] for row in rows], pa.string()) for index in range(width)]
    return Block(np.array(lines, np.int32), columns), line
