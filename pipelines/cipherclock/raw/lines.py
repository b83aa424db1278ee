"""Reads raw runs, which are UTF-8, line by line."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from cipherclock.common import text
from cipherclock.common.errors import InputError
from cipherclock.raw.schema import FORMAT, AnyRecord, Run

_MAX_FILE_BYTES = 8 << 30
_DECODER: msgspec.json.Decoder[AnyRecord] = msgspec.json.Decoder(AnyRecord)
_RECORD = re.compile(r'\s*\{\s*"record"\s*:')
_FORMAT = re.compile(rb'"record"\s*:\s*"run".*?"format"\s*:\s*(\d{1,9})')
RESTORE = (
    "Restore the file from a copy (`dvc repro` rewrites data/raw from the store), "
    "or delete that line."
)

OnDamage = Callable[[InputError], None]


class Line(NamedTuple):
    record: AnyRecord
    content: bytes
    """Without its line end."""
    place: str
    number: int

    @property
    def identity(self) -> tuple[str, int]:
        return self.record.run, self.record.seq


def under(condition: str, line: Line) -> Line:
    """The line with this condition, or with none, if it opens a run."""
    if not isinstance(line.record, Run) or line.record.condition == condition:
        return line
    fields: dict[str, object] = {**msgspec.json.decode(line.content, type=dict[str, msgspec.Raw])}
    fields.pop("condition", None)
    content = msgspec.json.encode(fields | ({"condition": condition} if condition else {}))
    record = msgspec.structs.replace(line.record, condition=condition)
    return line._replace(record=record, content=content)


def refuse(damage: InputError) -> None:
    raise damage


def is_raw(path: Path) -> bool:
    """Whether a file is a raw run, by its extension or its first record."""
    if path.suffix.lower() == ".jsonl":
        return True
    with text.reading(path, _MAX_FILE_BYTES), path.open("rb") as file:
        return bool(_RECORD.match(file.read(100).decode("utf-8-sig", "replace")))


def read(path: Path) -> Iterator[Line]:
    """The records of a file. A damaged line stops the reading with its place."""
    with text.reading(path, _MAX_FILE_BYTES), path.open("rb") as file:
        yield from decode((each for piece in file for each in piece.splitlines()), str(path))


def decode(contents: Iterable[bytes], place: str, on_damage: OnDamage = refuse) -> Iterator[Line]:
    """The records of some lines, of this raw format or an earlier one."""
    for number, written in enumerate(contents, 1):
        try:
            # Line by line, as files that were joined end to end each bring a byte order mark.
            content = written.decode("utf-8-sig").encode().strip()
        except UnicodeDecodeError:
            remedy = "Save the file as UTF-8, or restore it from a copy."
            on_damage(InputError(f"{place}:{number}", "damaged raw run (not UTF-8)", remedy))
            continue
        if not content:
            continue
        version = _FORMAT.search(content, 0, 400)
        if version and int(version[1]) > FORMAT:
            raise InputError(
                f"{place}:{number}",
                f"written in raw format {int(version[1])}, and this version reads up to {FORMAT}",
                "Upgrade cipherclock.",
            )
        try:
            record = _DECODER.decode(content)
        except (msgspec.DecodeError, RecursionError) as error:
            on_damage(InputError(f"{place}:{number}", f"damaged raw run ({error})", RESTORE))
        else:
            yield Line(record, content, place, number)
