"""The list of the files in data/raw, with what each import gave."""

import hashlib
from pathlib import Path

import msgspec

from cipherclock.common import files
from cipherclock.common.errors import InputError

FOLDER = Path("data/raw")
NAME = "campaign.json"
IMPORTS = "imports"
"""The folder of imported raw runs."""
SAMPLES = "imported.parquet"
"""The samples of all other imports."""
# Before 0.3.0, data/raw held whole copies of the imports, and these two files.
MAPPING, ORIGINS = "mapping.yaml", "origins.json"


class Origin(msgspec.Struct):
    """What a path under `imports` gave, for those who pull data/raw and lack that path."""

    key: str
    """A hash of all that it was read from. Empty for the mapping, which gives nothing itself."""
    names: list[str]
    """Its raw runs by their paths within the folder, and its samples by their column `file`."""


class Listing(msgspec.Struct, omit_defaults=True):
    campaign: str
    sha256: dict[str, str]
    """Each file that belongs to the campaign, by its path within the folder."""
    origins: dict[str, Origin] = {}
    """By the digest of each path under `imports` and `mapping`."""
    retired: list[str] = []
    """The digests of the names of devices that were left out, which a colleague's store lacks."""

    def write(self, folder: Path) -> None:
        files.write_atomically(
            folder / NAME, msgspec.json.format(msgspec.json.encode(self)) + b"\n"
        )


def digest(text: str) -> str:
    """Stands for a text from params.yaml that must not be shared."""
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:12]


def read(folder: Path) -> Listing:
    path = folder / NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=Listing)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(
            path, f"not a list of runs ({error})", "Run `dvc repro`, which writes it."
        ) from None


def earlier(folder: Path) -> Listing:
    """The list that is about to be replaced. It is empty if there is none, or a damaged one."""
    try:
        return read(folder)
    except InputError:
        return Listing("", {})


def has_samples_of(path: str, folder: Path) -> bool:
    """Whether the folder has what a path under `imports` or `mapping` gave."""
    if not (origin := earlier(folder).origins.get(digest(path))):
        return bool(whole_copies(path, folder))
    names = (name if name.startswith(f"{IMPORTS}/") else SAMPLES for name in origin.names)
    return _are_within([folder / name for name in names], folder)


def whole_copies(path: str, folder: Path) -> list[Path]:
    """The copies that a release before 0.3.0 made of a path's files; empty unless all are here."""
    try:
        known = msgspec.json.decode((folder / ORIGINS).read_bytes(), type=dict[str, list[str]])
    except (OSError, msgspec.DecodeError):
        # cipherclock 0.1.0 kept no list, but a single file's copy has its name.
        known = {path: [f"{IMPORTS}/{Path(path).name}"]}
    found = [folder / name for name in known.get(path, [])]
    return found if _are_within(found, folder) else []


def _are_within(paths: list[Path], folder: Path) -> bool:
    return all(each.is_file() and each.resolve().is_relative_to(folder.resolve()) for each in paths)
