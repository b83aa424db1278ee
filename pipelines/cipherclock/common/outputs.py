"""Writing to a place that the user names. We replace only what we wrote there.

A file is ours if a record lists its name with its hash. So a file that the user edited is theirs.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from cipherclock.common import files, resources
from cipherclock.common.errors import InputError

Kind = Literal["analysis", "changes", "gate"]
_Entry = tuple[str, str]
_MOST_NAMED = 5


@dataclass(frozen=True)
class Output:
    """The files that one kind of command keeps in a folder."""

    folder: Path
    record: Path
    inputs: Sequence[Path] = ()
    """The files and folders that the command reads, which it must not replace."""

    def require_free(self, *patterns: str) -> None:
        """Before long work: stop if another's file matches what the work may write."""
        found = (path for each in patterns for path in self.folder.glob(each))
        self._require_free([*patterns, *(str(path.relative_to(self.folder)) for path in found)])

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """An empty folder, whose files then take the place of all that we wrote before."""
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)
            made = sorted(path for path in Path(scratch).rglob("*") if path.is_file())
            new = {str(path.relative_to(scratch)): files.sha256(path) for path in made}
            self._require_free(new)
            earlier = self._own()
            # Both are ours if this is cut short.
            self._keep([*earlier.items(), *new.items()])
            for name in earlier.keys() - new.keys():
                (self.folder / name).unlink()
            for name in new:
                files.write_atomically(self.folder / name, Path(scratch, name).read_bytes())
            self._keep(new.items())

    def move_to(self, other: "Output") -> None:
        """Move our files, and leave all others."""
        if not (own := self._own()):
            return
        other._require_free(own)
        other._keep(own.items())
        for name in own:
            (other.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).rename(other.folder / name)
        self.record.unlink()

    def _own(self) -> dict[str, str]:
        try:
            entries = msgspec.json.decode(self.record.read_bytes(), type=list[_Entry])
        except (OSError, msgspec.DecodeError):
            return {}
        read = {path.resolve() for path in self.inputs}
        return {
            name: sha256
            for name, sha256 in entries
            if {"/", ".."}.isdisjoint(Path(name).parts)
            and (path := self.folder / name).is_file()
            and not path.is_symlink()
            and read.isdisjoint([path.resolve(), path.resolve().parent])
            and files.sha256(path) == sha256
        }

    def _keep(self, entries: Iterable[_Entry]) -> None:
        files.write_atomically(self.record, msgspec.json.encode(sorted(entries)) + b"\n")

    def _require_free(self, names: Iterable[str]) -> None:
        own = self._own()
        require_absent(self.folder / name for name in names if name not in own)


def folder(path: Path, kind: Kind, inputs: Sequence[Path] = ()) -> Output:
    """The output in the folder of an `--out`, which is made if need be and holds the record."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"cannot be made a folder: {error.strerror}"
        raise InputError(path, cause, "Choose another --out.") from None
    return Output(path, path / f".cipherclock-{kind}.json", inputs)


@contextmanager
def file(path: Path) -> Iterator[Path]:
    """Where to write a single file. Its record lies in our own folder, to leave no litter."""
    place = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
    output = Output(path.parent, resources.data() / "written" / f"{place}.json")
    output._require_free([path.name])
    with output.replacing() as scratch:
        yield scratch / path.name


def require_absent(paths: Iterable[Path]) -> None:
    """Stop, and name it, if anything is in the way of these new files."""
    found = set()
    for path in paths:
        blocking = (each for each in path.parents if not each.is_dir())
        found |= {str(each) for each in (path, *blocking) if os.path.lexists(each)}
    if found:
        more = f" and {len(found) - _MOST_NAMED} more" * (len(found) > _MOST_NAMED)
        raise InputError(
            ", ".join(sorted(found)[:_MOST_NAMED]) + more,
            "in the way. cipherclock replaces only files that it wrote, and none that was edited "
            "since or that it is reading",
            "Move what is named, or choose another place; nothing was replaced.",
        )
