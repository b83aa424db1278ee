"""A study's imports, in the form in which data/raw may share them.

Other tools write hosts and paths into their files, and a file's name may be a person's. So data/raw
gets only their samples, and each file's name gives way to one that comes from its content.
"""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

import cipherclock
from cipherclock.common import files
from cipherclock.common.console import say, warn
from cipherclock.common.errors import InputError
from cipherclock.raw import lines, listing, shareable
from cipherclock.raw.listing import Listing, Origin
from cipherclock.raw.store import Store
from cipherclock.tidy import inputs

_Found = Mapping[str, list[Path] | None]
"""The files of each path in params.yaml. None where only what they gave earlier is at hand."""


def share(paths: Sequence[str], mapping: str, store: Store, folder: Path) -> Listing:
    """Bring the imports in `folder` up to date with params.yaml. Returns their part of its list."""
    earlier = listing.earlier(folder)
    rules = next(iter(_located(mapping, folder)), None) if mapping else None
    found: dict[str, list[Path] | None] = dict.fromkeys(paths)
    for path in paths:
        if (own := _located(path, folder)) and (rules or not mapping):
            found[path] = inputs.expand(own)
        elif listing.digest(path) not in earlier.origins:
            cause = f'there is no "{mapping}", which the new import "{path}" needs'
            raise InputError("params.yaml", cause, "Give its path from the study's folder.")
    shared = _current(earlier, found, rules, folder) or _write(earlier, found, rules, folder)
    if mapping:
        shared.origins[listing.digest(mapping)] = Origin("", [])
    # At once, since measuring may fail, and only this list says what a missing path gave.
    own_runs = {name: each for name, each in earlier.sha256.items() if not _is_imported(name)}
    now = Listing(earlier.campaign, own_runs | shared.sha256, shared.origins, earlier.retired)
    if now != earlier:
        now.write(folder)
    _withdraw(folder, shared, [*paths, mapping], store)
    return shared


def _located(path: str, folder: Path) -> list[Path]:
    if (own := Path(path).expanduser()).exists():
        return [own]
    warn(f'params.yaml: there is no "{path}", so what {listing.FOLDER} has from it is used.')
    return listing.whole_copies(path, folder)


def _key(own: Sequence[Path], rules: Path | None) -> str:
    """Of all that decides what these files give."""
    package = Path(cipherclock.__file__).parent
    code = sorted(p for name in ("importers", "catalogue") for p in (package / name).rglob("*.py"))
    read = [(path.name, files.sha256(path)) for path in (*own, *code)]
    return listing.digest(
        ascii((metadata.version("cipherclock"), read, rules and files.sha256(rules)))
    )


def _current(earlier: Listing, found: _Found, rules: Path | None, folder: Path) -> Listing | None:
    """What is there, if nothing has changed. This stage always runs, and reading takes long."""
    origins = {digest: each for digest, each in earlier.origins.items() if each.key}
    if not found or list(origins) != [*map(listing.digest, found)]:
        return None
    for origin, own in zip(origins.values(), found.values(), strict=True):
        if own is not None and origin.key != _key(own, rules):
            return None
    sha256 = {name: each for name, each in earlier.sha256.items() if _is_imported(name)}
    if all((folder / n).is_file() and files.sha256(folder / n) == sha256[n] for n in sha256):
        return Listing("", sha256, origins)
    return None


def _is_imported(name: str) -> bool:
    return name == listing.SAMPLES or name.startswith(f"{listing.IMPORTS}/")


def _write(earlier: Listing, found: _Found, rules: Path | None, folder: Path) -> Listing:
    readable = {each.resolve(): each for own in found.values() for each in own or ()}
    runs = {key: _copy_runs(path, folder) for key, path in readable.items() if lines.is_raw(path)}
    others = {
        path: _stand_in(files.sha256(path)) for key, path in readable.items() if key not in runs
    }
    kept = [
        name
        for path, own in found.items()
        if own is None
        for name in earlier.origins[listing.digest(path)].names
    ]
    kept_samples = [name for name in kept if not _is_imported(name)]
    gave = {key: [name] for key, name in runs.items()}
    names = [*runs.values(), *filter(_is_imported, kept)]
    if others or kept_samples:
        # Imported late, as pandas is slow to load.
        from cipherclock.tidy import shared_samples

        read = shared_samples.write(others, rules, kept_samples, folder)
        gave |= {path.resolve(): own for path, own in read.items()}
        names.append(listing.SAMPLES)
    origins = {
        listing.digest(path): earlier.origins[listing.digest(path)]
        if own is None
        else Origin(_key(own, rules), [name for each in own for name in gave[each.resolve()]])
        for path, own in found.items()
    }
    return Listing("", {name: files.sha256(folder / name) for name in names}, origins)


def _stand_in(sha256: str) -> str:
    return f"import-{sha256[:8]}"


def _copy_runs(path: Path, folder: Path) -> str:
    content = shareable.content(lines.read(path))
    name = f"{listing.IMPORTS}/{_stand_in(hashlib.sha256(content).hexdigest())}.jsonl"
    files.write_atomically(folder / name, content)
    return name


def _withdraw(folder: Path, shared: Listing, paths: Sequence[str], store: Store) -> None:
    """What is no longer imported goes to the store, since it may be the last copy."""
    named = [Path(path).expanduser().resolve() for path in paths]
    named = [path for path in named if path.is_relative_to(folder.resolve())]
    there = [*sorted((folder / listing.IMPORTS).rglob("*")), folder / listing.MAPPING]
    for path in (each for each in [*there, folder / listing.SAMPLES] if each.is_file()):
        is_users = any(path.resolve().is_relative_to(each) for each in named)
        if not is_users and path.relative_to(folder).as_posix() not in shared.sha256:
            kept = store.root / ".imports" / files.sha256(path)[:12] / path.name
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, kept)
            say(f"{path} is no longer shared, and is now {kept}")
    (folder / listing.ORIGINS).unlink(missing_ok=True)
