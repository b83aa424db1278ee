"""The CSV files of figures that the studies printed, each known by its header."""

import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd

from cipherclock.common.errors import InputError
from cipherclock.importers import columns
from cipherclock.importers.csv import blocks
from cipherclock.importers.csv.blocks import Header, letters
from cipherclock.importers.feedback import LeftOut
from cipherstats.core.keys import KEY

MAX_ROWS = 200_000

_DEFAULTS = columns.DEFAULTS | {"kind": "published", "core": "unknown", "launch": "0"}
_MEASURES = ["time_ns", "best_time_ns", "worst_time_ns", "drain_mah", "rounding"]
# The papers do not define MB and kB, so they are read as the SI units.
_BYTES_PER_SECOND = {"mb/s": 1e6, "kb/s": 1e3, "op/s": 1.0}
_OF_FILES = "algorithm key_bits mode padding iterations size_mb cpu_ms"
_REMEDY = "Correct the cell."


class _Cells:
    """The text of a file, by column. Its index is the line."""

    def __init__(self, path: Path, text: pd.DataFrame, separator: str) -> None:
        self.text, self._path, self._separator = text, path, separator

    def each(self, column: str, interpret: Callable[[str], object]) -> pd.Series:
        values = {}
        for line, cell in self.text[column].drop_duplicates().items():
            try:
                values[cell] = interpret(cell)
            except ValueError as error:
                raise InputError(f"{self._path}:{line}", f"{column}: {error}", _REMEDY) from None
        return self.text[column].map(values)

    def names(self, column: str) -> pd.Series:
        return self.each(column, lambda cell: columns.spell(column, cell))

    def numbers(self, column: str) -> pd.Series:
        return self.each(column, lambda cell: float(self._number(cell)))

    def rounding(self, column: str) -> pd.Series:
        """Half of the last digit, over the value. Spreadsheets drop zeros, so none counts."""

        def relative(cell: str) -> float:
            value = self._number(cell)
            return 0.5 * 10.0 ** min(int(value.normalize().as_tuple().exponent), 0) / float(value)

        return self.each(column, relative)

    def _number(self, cell: str) -> Decimal:
        if self._separator == "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
            raise ValueError(f'"{cell}" is ambiguous: "," may mark decimals or thousands')
        plain = cell.replace(",", ".")
        is_number = re.fullmatch(r"(?ai)(\d{1,18}\.?\d{0,18}|\.\d{1,18})(e[+-]?\d{1,2})?", plain)
        if not is_number or not 1e-9 <= float(plain) <= 1e12:
            raise ValueError(f"{columns.quoted(cell)} is not a positive number of a usual size")
        return Decimal(plain)


class Found(NamedTuple):
    header: Header
    layout: str


def find_header(head: str) -> Found | None:
    for header in blocks.possible_headers(head):
        named = set(map(letters, header.cells))
        for layout, (needed, _) in LAYOUTS.items():
            if named >= set(map(letters, f"table device {needed}".split())):
                return Found(header, layout)
    return None


def read(path: Path, stream: TextIO, found: Found) -> pd.DataFrame:
    """One row per printed value. Rows of battery drain have no `time_ns`."""
    needed, reader = LAYOUTS[found.layout]
    cells = _cells(path, stream, found.header, f"table device {needed}".split())
    table = pd.DataFrame(_DEFAULTS | {"device": cells.names("device")} | reader(cells))
    table = table.reindex(columns=[*KEY, "size_bytes", "launch", *_MEASURES])
    for line, time_ns in table["time_ns"].dropna().items():
        if not columns.is_time(time_ns):
            cause = f"the size and rate give an impossible time of {time_ns:g} ns"
            raise InputError(f"{path}:{line}", cause, _REMEDY)
    for name in (*KEY, "launch"):
        codes, names = pd.factorize(table[name])
        table[name] = columns.categorical(list(names), codes)
    return table.assign(
        repeat=table.duplicated([*KEY, "size_bytes"]),
        table=cells.text["table"].str.replace(",", ".").str.upper(),
        file=columns.constant(columns.tidy(path.name), len(table)),
        line=table.index.to_numpy("int32"),
    ).reset_index(drop=True)


def _cells(path: Path, stream: TextIO, header: Header, needed: list[str]) -> _Cells:
    heads = [letters(cell) for cell in header.cells]
    rows: dict[int, list[str]] = {}
    at, left_out = [heads.index(letters(name)) for name in needed], LeftOut()
    for block in blocks.read(path, stream, header, at[0], left_out):
        if len(rows) + len(block.lines) > MAX_ROWS:
            raise InputError(path, f"it is past the limit of {MAX_ROWS:,} rows", "Split it.")
        cells = (map(columns.tidy, block.columns[each].to_pylist()) for each in at)
        rows |= {line: row for line, *row in zip(block.lines.tolist(), *cells, strict=True)}
    left_out.report(bool(rows))
    if not rows:
        cause = "nothing to import: there are no rows below the header"
        raise InputError(f"{path}:{header.line}", cause, "Add one row for each printed value.")
    text = pd.DataFrame(list(rows.values()), index=list(rows), columns=needed, dtype="str")
    return _Cells(path, text, header.separator)


_Columns = dict[str, str | int | pd.Series]


def _rates(cells: _Cells) -> _Columns:
    def scale(unit: str) -> float:
        if unit.lower() not in _BYTES_PER_SECOND:
            raise ValueError(f"{columns.quoted(unit)} is not MB/s, kB/s or op/s")
        return _BYTES_PER_SECOND[unit.lower()]

    size_bytes = cells.each("size_bytes", lambda cell: columns.size_bytes(cell or "0"))
    unit = cells.each("unit", scale)
    work_ns = 1e9 * size_bytes.where(unit > 1, 1) / unit
    library = cells.names("library")
    return {
        "library": library,
        "algorithm": cells.names("algorithm").str.lower(),
        "operation": cells.names("operation"),
        "route": (library == "bouncycastle").map({True: "android", False: "native"}),
        "size_bytes": size_bytes,
        "time_ns": work_ns / cells.numbers("mean"),
        "best_time_ns": work_ns / cells.numbers("best"),
        "worst_time_ns": work_ns / cells.numbers("worst"),
        "rounding": cells.rounding("mean"),
    }


def _jni(cells: _Cells) -> _Columns:
    return {
        **{"library": "platform", "algorithm": "jni-string"},
        **{"operation": "round-trip", "route": "jni"},
        "size_bytes": cells.each("size_bytes", columns.size_bytes),
        "time_ns": cells.numbers("mean_ns"),
        "rounding": cells.rounding("mean_ns"),
    }


def _file_round_trips(cells: _Cells) -> _Columns:
    parts = cells.text[["algorithm", "key_bits", "mode", "padding"]].map(str.lower)
    cells.text["algorithm"] = [_transformation(*row) for row in parts.itertuples(index=False)]
    iterations = cells.text["iterations"]
    variant = (iterations + " iterations").mask(iterations == "", "")
    return {
        **{"library": "platform", "operation": "round-trip", "scope": "file", "route": "android"},
        "algorithm": cells.names("algorithm"),
        "variant": variant.mask((parts["algorithm"] == "rc4") & (parts["mode"] == "ecb"), "ecb"),
        "size_bytes": (cells.numbers("size_mb") * 1e6).round().astype(int),
        "time_ns": cells.numbers("cpu_ms") * 1e6,
        "rounding": cells.rounding("cpu_ms"),
    }


def _transformation(cipher: str, key_bits: str, mode: str, padding: str) -> str:
    if scheme := re.fullmatch(r"pbewith(\w+?)and(.+)", cipher):
        parts = ["pbe", *scheme.groups()]
    elif cipher == "rc4":
        parts = [cipher, key_bits]
    else:
        padding = padding.removesuffix("padding").removeprefix("no")
        parts = [cipher, "" if cipher == "des" else key_bits, mode, padding]
    return "-".join(filter(None, parts)).replace("_", "-")


def _cryptopp(cells: _Cells) -> _Columns:
    hardware = cells.each("aes_hardware", lambda cell: "off" if cell.lower() == "no" else "auto")
    algorithm = cells.names("algorithm").str.lower()
    return {"library": "cryptopp", "algorithm": algorithm, "hardware": hardware}


def _packets(cells: _Cells) -> _Columns:
    size_mib = cells.numbers("size_mib")
    return _cryptopp(cells) | {
        "operation": cells.names("operation"),
        "size_bytes": (size_mib * 2**20).round().astype(int),
        "time_ns": size_mib / cells.numbers("mib_per_s") * 1e9,
        "rounding": cells.rounding("mib_per_s"),
    }


def _battery(cells: _Cells) -> _Columns:
    drain_mah = cells.numbers("drain_mah")
    return _cryptopp(cells) | {"operation": "round-trip", "size_bytes": 0, "drain_mah": drain_mah}


# By file name in data/published: its columns beside `table` and `device`, and its reader.
LAYOUTS: dict[str, tuple[str, Callable[[_Cells], _Columns]]] = {
    "perez2018_throughput": ("library algorithm operation size_bytes worst mean best unit", _rates),
    "perez2018_jni": ("size_bytes mean_ns", _jni),
    "salkanovic2021_file_roundtrip": (_OF_FILES, _file_round_trips),
    "saraiva2019_throughput": ("algorithm aes_hardware operation size_mib mib_per_s", _packets),
    "saraiva2019_battery": ("algorithm aes_hardware drain_mah", _battery),
}
