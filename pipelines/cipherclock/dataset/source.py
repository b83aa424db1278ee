"""A dataset as the source of a study: what `init --from` and `campaign.from` read of it.

Nothing here runs its code.
"""

import shutil
from pathlib import Path

from cipherclock.build.cache import cached
from cipherclock.common import files, software
from cipherclock.common.console import say, warn
from cipherclock.common.errors import InputError
from cipherclock.dataset import about, earlier
from cipherclock.dataset.about import Description
from cipherclock.raw import archive, listing
from cipherclock.raw.store import Store


def description(dataset: Path) -> Description:
    return about.read(dataset, _unpacked(dataset), earlier.RELEASES)


def warn_of_other_software(dataset: Path, described: Description) -> None:
    theirs = software.named(described.software_version, described.software_commit)
    if theirs != software.named():
        warn(
            f"{dataset} was made by {theirs}, and this is {software.named()}. "
            "Install that one to get the same figures and tables."
        )


def restore_raw(dataset: Path, folder: Path, store: Store) -> None:
    """Make `folder` the dataset's data/raw. Anything else that it held goes to the store."""
    theirs = _unpacked(dataset) / listing.FOLDER
    has, should_have = _hashes(folder), _hashes(theirs)
    if has == should_have:
        return
    if has:
        kept = store.root / ".replaced" / listing.digest(ascii(has))
        shutil.copytree(folder, kept, dirs_exist_ok=True)
        shutil.rmtree(folder)
        say(f"{folder} was not that of {dataset}. What it held is now in {kept}")
    shutil.copytree(theirs, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)


def _hashes(folder: Path) -> dict[str, str]:
    return {name: files.sha256(folder / name) for name in archive.names_in(folder)}


def _unpacked(dataset: Path) -> Path:
    def make(out: Path, scratch: Path) -> None:
        folder = archive.unpack(dataset, scratch)
        if not about.read(dataset, folder, earlier.RELEASES).study:
            remedy = "List it under imports instead, and empty campaign.from."
            raise InputError(dataset, "it is of a version whose datasets held no study", remedy)
        listing.read(folder / listing.FOLDER)
        shutil.copytree(folder / listing.FOLDER, out / listing.FOLDER)
        shutil.copyfile(folder / about.NAME, out / about.NAME)

    return cached("source", [files.sha256(dataset)], make)
