"""A study's id, and the store that belongs to it wherever its folder goes."""

import hashlib
import os
import re
import secrets
from pathlib import Path

import msgspec
from filelock import FileLock

from cipherclock.common import files, resources, text
from cipherclock.common.console import say
from cipherclock.common.errors import InputError
from cipherclock.raw.store import Store, writing

FILE = "study.id"
# A study that got its id from `init` never had a store from cipherclock 0.1.0, and adopts none.
_FROM_INIT = "new-"
_CLAIM, _FURTHER_STORES = ".study", ".studies"


class _Claim(msgspec.Struct):
    id: str
    folders: list[str]
    """Where the study was last seen, so that a lost id can be found again."""


def write_new(study: Path) -> None:
    files.write_atomically(study / FILE, f"{_FROM_INIT}{secrets.token_hex(8)}\n".encode())


def store_of(study: Path) -> Store:
    """The study's store, to write in. A study that has none gets one."""
    study = study.resolve()
    home, first, further = _places(study)
    with writing(home), FileLock(home / ".lock"):
        claims = _claims(first, further)
        own_id = _own_id(study, claims) or secrets.token_hex(8)
        if not (study / FILE).exists():
            files.write_atomically(study / FILE, f"{own_id}\n".encode())
        root = _root(own_id, claims, first) or further / f"{study.name}-{own_id}"
        if first == home and root != first and root not in claims:
            say(f"{home} is another study's store, so this study's is {root}")
        for each, claim in {root: _Claim(own_id, []), **claims}.items():
            _note_folder(each, claim, study, is_its_own=each == root)
    return Store(root)


def find_store(study: Path) -> Store:
    """The study's store, to read. Nothing is written, so it may be read-only."""
    study = study.resolve()
    _, first, further = _places(study)
    claims = _claims(first, further)
    own_id = _own_id(study, claims)
    return Store(_root(own_id, claims, first) or further / f"{study.name}-{own_id}")


def _places(study: Path) -> tuple[Path, Path, Path]:
    """The home of stores, where cipherclock 0.1.0 kept this folder's, and where others lie."""
    if chosen := os.environ.get("CIPHERCLOCK_STORE"):
        home = Path(chosen).expanduser().resolve()
        return home, home, home / _FURTHER_STORES
    home = resources.data() / "stores"
    # A path need not be valid text.
    place = hashlib.sha256(os.fsencode(study)).hexdigest()[:8]
    return home, home / f"{study.name}-{place}", home


def _claims(first: Path, further: Path) -> dict[Path, _Claim]:
    return {root: _read(root) for root in (first, *further.glob("*")) if (root / _CLAIM).exists()}


def _root(own_id: str, claims: dict[Path, _Claim], first: Path) -> Path | None:
    """The store that has this id, or else `first` unless that is another study's."""
    is_foreign = own_id.startswith(_FROM_INIT) and any(first.glob("*/*.jsonl"))
    claimed = (root for root, claim in claims.items() if claim.id == own_id)
    return next(claimed, None if first in claims or is_foreign else first)


def _own_id(study: Path, claims: dict[Path, _Claim]) -> str:
    """Empty if the study never had one."""
    path = study / FILE
    if not path.exists():
        return next((each.id for each in claims.values() if _spelt(study) in each.folders), "")
    own_id = text.read(path, text.MIB).strip()
    if not re.fullmatch("[A-Za-z0-9-]{1,64}", own_id):
        raise InputError(
            path,
            "it must hold one id, made of letters, digits and hyphens",
            "Restore it from git, or delete it: it is then found again from this folder's path.",
        )
    return own_id


def _note_folder(root: Path, claim: _Claim, study: Path, is_its_own: bool) -> None:
    """A folder belongs to one study, and a study that has moved gives up its old one."""
    others = [each for each in claim.folders if each != _spelt(study)]
    if is_its_own:
        others = [*(each for each in others if Path(each, FILE).exists()), _spelt(study)]
    files.write_atomically(root / _CLAIM, msgspec.json.encode(_Claim(claim.id, sorted(others))))


def _spelt(study: Path) -> str:
    return os.fsencode(study).decode(errors="replace")


def _read(root: Path) -> _Claim:
    try:
        return msgspec.json.decode((root / _CLAIM).read_bytes(), type=_Claim)
    except msgspec.DecodeError:
        remedy = f'Make it {{"id": "ID", "folders": []}}, with the ID in its study\'s {FILE}.'
        raise InputError(root / _CLAIM, "damaged", remedy) from None
