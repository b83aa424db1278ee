"""Build products, kept in the user's cache folder under the hash of what made them."""

import hashlib
import json
import shutil
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from cipherclock.common import files, resources
from cipherclock.common.console import warn

_SEAL = ".sealed.json"
"""In each product: the state of its files when it was made."""


def cached(name: str, inputs: Iterable[object], make: Callable[[Path, Path], None]) -> Path:
    """The folder that `make(out, scratch)` fills, made only if no earlier call had these inputs.

    A Path among the inputs stands for the content of that file, anything else for its text.
    A product whose files have changed since, as after a full disk or a power cut, is made again.
    """
    product = _folder_of(name, inputs)
    if _is_whole(product):
        return product
    work = resources.cache() / "work" / product.name
    work.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{work}.lock"):
        if not _is_whole(product):
            shutil.rmtree(work, ignore_errors=True)
            out, scratch = work / "out", work / "scratch"
            out.mkdir(parents=True)
            scratch.mkdir()
            if product.exists():
                warn(f"{product}: the cached copy is damaged, so it is made again.")
                product.rename(work / "damaged")
            make(out, scratch)
            _seal(out)
            out.rename(product)
            shutil.rmtree(work)
    return product


def _folder_of(name: str, inputs: Iterable[object]) -> Path:
    digest = hashlib.sha256()
    for item in inputs:
        content = item.read_bytes() if isinstance(item, Path) else repr(item).encode()
        digest.update(hashlib.sha256(content).digest())
    return resources.cache() / f"{name}-{digest.hexdigest()[:16]}"


def _is_whole(product: Path) -> bool:
    try:
        sealed = json.loads((product / _SEAL).read_bytes())
        return all(_state(product / name) == state for name, state in sealed.items())
    except (OSError, ValueError, AttributeError):
        return False


def _seal(folder: Path) -> None:
    # A product that is copied from others has brought their seal along.
    (folder / _SEAL).unlink(missing_ok=True)
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    sealed = {str(path.relative_to(folder)): _state(path) for path in paths}
    files.write_atomically(folder / _SEAL, json.dumps(sealed).encode())


def _state(path: Path) -> str:
    return files.sha256(path) + (" executable" if path.stat().st_mode & stat.S_IXUSR else "")
