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
    study = study.resolve()
    chosen = os.environ.get("CIPHERCLOCK_STORE")
    home = Path(chosen).expanduser().resolve() if chosen else resources.data() / "stores"
    # A path need not be valid text.
    place = hashlib.sha256(os.fsencode(study)).hexdigest()[:8]
    # Where cipherclock 0.1.0 kept this folder's store.
    first = home if chosen else home / f"{study.name}-{place}"
    further = home / _FURTHER_STORES if chosen else home
    with writing(home), FileLock(home / ".lock"):
        roots = (first, *further.glob("*"))
        claims = {root: _read(root) for root in roots if (root / _CLAIM).exists()}
        own_id = _own_id(study, list(claims.values()))
        root = next((root for root, claim in claims.items() if claim.id == own_id), None)
        if not root:
            is_foreign = own_id.startswith(_FROM_INIT) and any(first.glob("*/*.jsonl"))
            root = further / f"{study.name}-{own_id}" if first in claims or is_foreign else first
            if chosen and root != first:
                say(f"{home} is another study's store, so this study's is {root}")
        for each, claim in {root: _Claim(own_id, []), **claims}.items():
            _note_folder(each, claim, study, is_its_own=each == root)
    return Store(root)


def _own_id(study: Path, claims: list[_Claim]) -> str:
    path = study / FILE
    if not path.exists():
        lost = (claim.id for claim in claims if _spelt(study) in claim.folders)
        files.write_atomically(path, f"{next(lost, secrets.token_hex(8))}\n".encode())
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
