"""The zip: packed so that equal content gives equal bytes, and unpacked with suspicion."""

import re
import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from cipherclock.common import files
from cipherclock.common.errors import CipherclockError, InputError

SUMS = "SHA256SUMS"
MAX_ENTRIES = 10_000
MAX_BYTES = 8 << 30
# Tables shrink about tenfold. Small entries are exempt, as they can do no harm.
MAX_RATIO, _SMALL_BYTES = 200, 1 << 20
# Of the zip's list of entries, and of SHA256SUMS.
_MAX_LIST_BYTES = 500 * MAX_ENTRIES
# An entry's header ends in the lengths of two fields. A descriptor may follow the entry's data.
_HEADER, _HAS_DESCRIPTOR, _DESCRIPTOR_BYTES = struct.Struct("<26xHH"), 8, 24
# The records that end a zip state the list's size. A large zip has both, and a comment may follow.
_END, _END_64 = struct.Struct("<4s8xI6x"), struct.Struct("<4s36xQ28x")
_MAX_TAIL_BYTES = _END_64.size + _END.size + (1 << 16)
# On tables of samples, deflate's usual level takes over twice as long, and saves an eighth.
_LEVEL = 3
_APPLE_DOUBLE = b"\x00\x05\x16\x07"
_AGAIN = "Download the dataset again, or ask its authors."
_NO_DATASET = (
    f"it has no {SUMS}, so it is no dataset",
    "Name the zip in results/dataset, or the folder into which it was unzipped.",
)
_TOO_MANY = f"it has more than the limit of {MAX_ENTRIES:,} entries"
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
)


def names_in(folder: Path) -> list[str]:
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


def write_sums(folder: Path) -> None:
    lines = [
        f"{files.sha256(folder / name)}  {name}\n" for name in names_in(folder) if name != SUMS
    ]
    (folder / SUMS).write_text("".join(lines), encoding="utf-8")


def pack(folder: Path, out: Path) -> None:
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=_LEVEL) as archive:
        for name in names_in(folder):
            is_large = (folder / name).stat().st_size > 1 << 30
            with (
                (folder / name).open("rb") as source,
                archive.open(name, "w", force_zip64=is_large) as sink,
            ):
                shutil.copyfileobj(source, sink)
            archive.getinfo(name).external_attr = 0o100644 << 16


def unpack(path: Path, folder: Path) -> Path:
    """Checks every hash, and returns the folder that holds the dataset's files."""
    return extract(path, folder)[0]


def extract(path: Path, folder: Path) -> tuple[Path, list[str]]:
    """Copies a zip or an unzipped folder into `folder`, and accounts for each of its files.

    Returns the folder with just the files that SHA256SUMS lists, and macOS's litter, left out.
    """
    folder.mkdir(parents=True, exist_ok=True)
    (_copy if path.is_dir() else _unzip)(path, folder)
    names = names_in(folder)
    # Someone may have unpacked it and zipped the folder again.
    tops = [(folder / name).parent for name in names if PurePosixPath(name).name == SUMS]
    if not tops:
        raise InputError(path, *_NO_DATASET)
    top = min(tops, key=lambda each: len(each.parts))
    listed = {top / name: sha256 for name, sha256 in _read_sums(path, top / SUMS).items()}
    accounted = {top / SUMS, *listed}
    unlisted = [name for name in names if folder / name not in accounted]
    for name in unlisted:
        if not _is_litter(folder, name):
            cause = f"{(top / SUMS).relative_to(folder)} does not list it"
            raise CipherclockError(
                f"{path}: {name}", cause, f"If you added it, remove it. Otherwise {_AGAIN.lower()}"
            )
    present = {folder / name for name in names}
    for file, sha256 in listed.items():
        place = f"{path}: {file.relative_to(folder)}"
        if file not in present:
            raise CipherclockError(place, f"{SUMS} lists it, but it is missing", _AGAIN)
        if files.sha256(file) != sha256:
            raise CipherclockError(place, f"its SHA-256 is not the one in {SUMS}", _AGAIN)
    for name in unlisted:
        (folder / name).unlink()
    return top, unlisted


def _is_litter(folder: Path, name: str) -> bool:
    """The Finder's settings for a folder, or the attributes of a file that is there."""
    path = PurePosixPath(name)
    if path.name == ".DS_Store":
        return True
    owner = folder / name.removeprefix("__MACOSX/")
    if not path.name.startswith("._") or not (owner.parent / path.name[2:]).exists():
        return False
    with (folder / name).open("rb") as file:
        return file.read(len(_APPLE_DOUBLE)) == _APPLE_DOUBLE


def _read_sums(path: Path, sums: Path) -> dict[str, str]:
    if sums.stat().st_size > _MAX_LIST_BYTES:
        raise InputError(f"{path}: {SUMS}", _TOO_MANY, _AGAIN)
    listed = {}
    content = sums.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(content.removesuffix("\n").split("\n"), 1):
        found = re.fullmatch(r"([0-9a-f]{64}) [ *](.+)", line)
        if not found or _leaves_its_folder(found[2]) or found[2] in listed:
            cause = "not the hash of one more file of the dataset"
            raise CipherclockError(f"{path}: {SUMS}:{number}", cause, _AGAIN)
        listed[found[2]] = found[1]
    return listed


def _leaves_its_folder(name: str) -> bool:
    return bool({"", ".", ".."} & set(name.split("/")) or re.search(r"\\|^\w:", name))


def _copy(path: Path, folder: Path) -> None:
    if not (path / SUMS).exists() and not any(path.glob(f"*/{SUMS}")):
        raise InputError(path, *_NO_DATASET)
    sizes_bytes = {}
    for count, source in enumerate(path.rglob("*"), 1):
        if count > MAX_ENTRIES:
            raise InputError(path, _TOO_MANY, "Unzip the dataset into a folder of its own.")
        status = source.lstat()
        if not stat.S_ISDIR(status.st_mode):
            _require_plain(path, source.relative_to(path).as_posix(), status.st_mode)
            sizes_bytes[source] = status.st_size
    _check_total(path, sum(sizes_bytes.values()))
    for source in sizes_bytes:
        copy = folder / source.relative_to(path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)


def _list_offset(path: Path, stream: BinaryIO) -> int:
    """Where the list of entries starts. zipfile parses all of it before we could count them."""
    tail_offset = stream.seek(max(path.stat().st_size - _MAX_TAIL_BYTES, 0))
    tail = stream.read()
    end = tail.rfind(b"PK\5\6", 0, len(tail) - _END.size + 4)
    if end < 0:
        raise zipfile.BadZipFile("its end is missing")
    _, list_bytes = _END.unpack_from(tail, end)
    if tail[:end][-20:].startswith(b"PK\6\7"):
        end -= _END_64.size
        mark, list_bytes = _END_64.unpack_from(tail, end)
        if mark != b"PK\6\6":
            raise zipfile.BadZipFile("its end is damaged")
    if list_bytes > _MAX_LIST_BYTES:
        raise InputError(path, _TOO_MANY, _AGAIN)
    return int(tail_offset + end - list_bytes)


def _unzip(path: Path, folder: Path) -> None:
    try:
        with path.open("rb") as stream:
            list_offset = _list_offset(path, stream)
            archive = zipfile.ZipFile(stream)
            _check_entries(path, archive.infolist())
            if any(_gaps(stream, archive, list_offset)):
                raise InputError(path, "it holds data that belongs to none of its entries", _AGAIN)
            for entry in (each for each in archive.infolist() if not each.is_dir()):
                (folder / entry.filename).parent.mkdir(parents=True, exist_ok=True)
                # Reading stops at the declared size, so the limits hold even if that was a lie.
                with archive.open(entry) as source, (folder / entry.filename).open("xb") as sink:
                    shutil.copyfileobj(source, sink)
    except (FileExistsError, NotADirectoryError):
        raise InputError(path, "two entries have the same name", _AGAIN) from None
    except _UNREADABLE as error:
        raise InputError(path, f"not a whole zip file ({error})", _AGAIN) from None


def _gaps(stream: BinaryIO, archive: zipfile.ZipFile, list_offset: int) -> Iterator[bool]:
    """A tool that reads a zip from its start would unpack an entry that the list leaves out."""
    end, slack_bytes = 0, 0
    for entry in sorted(archive.infolist(), key=lambda each: each.header_offset):
        yield not 0 <= entry.header_offset - end <= slack_bytes
        stream.seek(entry.header_offset)
        fields_bytes = sum(_HEADER.unpack(stream.read(_HEADER.size)))
        end = stream.tell() + fields_bytes + entry.compress_size
        slack_bytes = _DESCRIPTOR_BYTES if entry.flag_bits & _HAS_DESCRIPTOR else 0
    yield not 0 <= list_offset - end <= slack_bytes


def _check_entries(path: Path, entries: list[zipfile.ZipInfo]) -> None:
    if len(entries) > MAX_ENTRIES:
        raise InputError(path, _TOO_MANY, _AGAIN)
    _check_total(path, sum(entry.file_size for entry in entries))
    for entry in entries:
        name = entry.filename
        if _leaves_its_folder(name.removesuffix("/")):
            raise InputError(path, f"the entry {name!r} leaves its folder", _AGAIN)
        if entry.file_size > max(_SMALL_BYTES, MAX_RATIO * entry.compress_size):
            raise InputError(
                path, f"{name!r} expands beyond the limit of {MAX_RATIO} times", _AGAIN
            )
        if not entry.is_dir():
            _require_plain(path, name, entry.external_attr >> 16)
        elif entry.file_size:
            raise InputError(path, f"the folder {name!r} has content of its own", _AGAIN)


def _check_total(path: Path, size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise InputError(path, f"it expands beyond the limit of {MAX_BYTES >> 30} GiB", _AGAIN)


def _require_plain(path: Path, name: str, mode: int) -> None:
    # Zips from Windows state no type.
    if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
        raise InputError(path, f"{name!r} is a link or a device, and no plain file", _AGAIN)
