"""The lists of the files in data/raw: those of a campaign, and where each import came from."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from cipherclock.common import files
from cipherclock.common.errors import InputError

FOLDER = Path("data/raw")
NAME = "campaign.json"
IMPORTS = "imports"
MAPPING = "mapping.yaml"
"""Lies beside the list, and names the benchmarks of imported files."""

_ORIGINS = FOLDER / "origins.json"


class Listing(msgspec.Struct):
    campaign: str
    sha256: dict[str, str]
    """Each file that belongs to the campaign, by its path within the folder."""

    def write(self, folder: Path) -> None:
        files.write_atomically(
            folder / NAME, msgspec.json.format(msgspec.json.encode(self)) + b"\n"
        )


def read(folder: Path) -> Listing:
    path = folder / NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=Listing)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(
            path, f"not a list of runs ({error})", "Run `dvc repro`, which writes it."
        ) from None


def copies_of(path: str) -> list[Path]:
    """The copies in data/raw that stand for a path in params.yaml; empty unless all are here.

    `dvc pull` brings a colleague the copies, and not files from outside the study.
    """
    try:
        known = msgspec.json.decode(_ORIGINS.read_bytes(), type=dict[str, list[str]])
    except (OSError, msgspec.DecodeError):
        # cipherclock 0.1.0 kept no list, but a single file's copy has its name.
        known = {path: [f"{IMPORTS}/{Path(path).name}"]}
    found = [FOLDER / name for name in known.get(path, [])]
    home = FOLDER.resolve()
    is_here = all(each.is_file() and each.resolve().is_relative_to(home) for each in found)
    return found if is_here else []


def keep_origins(names_by_path: Mapping[str, list[str]]) -> None:
    if names_by_path:
        files.write_atomically(_ORIGINS, msgspec.json.encode(names_by_path) + b"\n")
    else:
        _ORIGINS.unlink(missing_ok=True)
