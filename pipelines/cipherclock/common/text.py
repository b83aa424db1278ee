"""Reads a user's text file as editors, spreadsheets and Windows shells save it."""

import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from cipherclock.common.errors import InputError

MIB = 1 << 20
MAX_BYTES = 64 * MIB
# chardet takes twice as much memory as it is given text.
JUDGED_BYTES = 128 * MIB

_ENCODINGS = ["ascii", "cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_UTF8_CHARACTER = re.compile(
    rb"[\xc2-\xde][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"
)
_SAVE_AS_UTF8 = "Save it as plain UTF-8 text."


def read(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The whole text, with no byte order mark and with LF line ends."""
    with opened(path, max_bytes) as stream:
        content = stream.read()
    refuse_zero_bytes(path, content)
    return content


@contextmanager
def opened(path: Path, max_bytes: int = MAX_BYTES) -> Iterator[TextIO]:
    """The same text as `read` gives, as a stream, for files too large to hold."""
    with reading(path, max_bytes):
        encoding = _encoding(path)
        try:
            with path.open(encoding=encoding) as stream:
                yield stream
        except UnicodeError:
            cause = (
                f"the file is binary or damaged: this line is not {encoding.removesuffix('-sig')}"
            )
            place = _first_undecodable(path, encoding)
            raise InputError(place, cause, _SAVE_AS_UTF8) from None


@contextmanager
def reading(path: Path, max_bytes: int) -> Iterator[None]:
    """Require a plain file within the limit, and give a message if it cannot be read."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(path, "this is a folder", "Name a file in it.")
        if not stat.S_ISREG(status.st_mode):
            raise InputError(path, "this is a pipe or a device", "Save its content to a file.")
        if status.st_size > max_bytes:
            cause = f"the file is larger than the limit of {max_bytes / MIB:g} MiB"
            raise InputError(path, cause, "Check that it is the right file, or split it.")
        yield
    except FileNotFoundError:
        raise InputError(path, "no such file", "Check the path.") from None
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise InputError(path, cause, "Check the path and its permissions.") from None


def refuse_zero_bytes(path: Path, content: str, first_line: int = 1) -> None:
    """Stop at a zero byte, which a write that was cut short leaves where text should be."""
    if (zero := content.find("\0")) >= 0:
        line = first_line + content.count("\n", 0, zero)
        cause = "the file is binary or damaged: it holds a zero byte"
        raise InputError(f"{path}:{line}", cause, _SAVE_AS_UTF8)


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(JUDGED_BYTES)
    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise InputError(
            _first_undecodable(path, "utf-8"),
            f"the file is binary or damaged ({found['mime_type']}): it is no text in UTF-8, "
            "UTF-16, UTF-32 or Windows-1252",
            "Unpack an archive, save a workbook's sheet as CSV, or save it as plain UTF-8 text.",
        )
    # Read as Windows-1252, the accents that are UTF-8 would be garbled, and split one name in two.
    if found["encoding"] == "cp1252" and _has_utf8(path):
        cause = "this line is not UTF-8, and other text in the file is"
        remedy = "Type the line's accented letters again, and save the file as UTF-8."
        raise InputError(_first_undecodable(path, "utf-8"), cause, remedy)
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


def _has_utf8(path: Path) -> bool:
    with path.open("rb") as file:
        return any(map(_UTF8_CHARACTER.search, iter(lambda: file.read(JUDGED_BYTES), b"")))


def _first_undecodable(path: Path, encoding: str) -> str:
    with path.open(encoding=encoding, errors="replace") as stream:
        places = (f"{path}:{number}" for number, line in enumerate(stream, 1) if "\ufffd" in line)
        return next(places, str(path))
