"""A study that regenerates a dataset. The dataset may be a stranger's, and nothing of it is run."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from cipherclock.commands import init
from cipherclock.common import files, software, text, yaml_file
from cipherclock.common.console import say, warn
from cipherclock.common.errors import InputError
from cipherclock.dataset import about, earlier, source, study
from cipherclock.dataset.about import Description
from cipherclock.raw import archive, listing
from cipherstats.core import labels

_ZIP = "dataset.zip"
_AGAIN = "Download the dataset again, or ask its authors."


def create(folder: Path, dataset: Path) -> None:
    """Make the study, and say what it holds and needs."""
    init.require_room(folder)
    if not dataset.exists():
        raise InputError(dataset, "there is no such file", "Name a dataset's zip.")
    with tempfile.TemporaryDirectory() as scratch:
        unpacked = archive.unpack(dataset, Path(scratch))
        described = about.read(dataset, unpacked, earlier.RELEASES)
        own = _files(dataset, unpacked / about.STUDY, described)
        chosen = _settings(dataset, unpacked, described)
        init.create(folder)
        if dataset.is_dir():
            archive.pack(unpacked, folder / _ZIP)
        else:
            shutil.copyfile(dataset, folder / _ZIP)
    for name, content in own.items():
        files.write_atomically(folder / name, content)
    init.configure(folder, chosen)
    _advise(folder, dataset, described)


def _files(dataset: Path, held: Path, described: Description) -> dict[str, bytes]:
    """All that go into the study as they are."""
    for name, sha256 in described.study.items():
        if not (held / name).is_file() or files.sha256(held / name) != sha256:
            cause = f"missing, or not the file that {about.NAME} lists"
            raise InputError(f"{dataset}: {about.STUDY}/{name}", cause, _AGAIN)
    own = {name: (held / name).read_bytes() for name in described.study if name != study.PARAMS}
    # pip would also take an index or an address from there.
    if not software.has_only_pins(own.get(software.FILE, b"").decode("latin-1")):
        cause = "it has a line that is not NAME==VERSION"
        raise InputError(f"{dataset}: {about.STUDY}/{software.FILE}", cause, _AGAIN)
    return own


def _settings(dataset: Path, unpacked: Path, described: Description) -> dict[str, Any]:
    """Whatever its params.yaml says, the study reaches no device and reads no other file."""
    alone = {"imports": [], "mapping": ""}
    if study.PARAMS not in described.study:
        name = listing.read(unpacked / listing.FOLDER).campaign or "first"
        return alone | {"campaign": {"name": name, "targets": []}, "imports": [_ZIP]}
    place = f"{dataset}: {about.STUDY}/{study.PARAMS}"
    try:
        chosen = study.shared_settings(
            yaml_file.Document(unpacked / about.STUDY / study.PARAMS).values
        )
    except InputError as error:
        raise InputError(place, error.cause, _AGAIN) from None
    suite = chosen["campaign"].get("suite", "quick")
    if not re.fullmatch(r"[\w-]+|suite\.yaml", str(suite)):
        raise InputError(place, "it names a suite that it does not hold", _AGAIN)
    for name in ("rounds", "seed"):
        if re.fullmatch("[0-9]{1,19}", number := str(chosen["campaign"].get(name))):
            chosen["campaign"][name] = int(number)
    chosen["campaign"] = {"rounds": None, **chosen["campaign"], "from": _ZIP, "retired": []}
    return chosen | alone | {"payload": chosen.get("payload", {}) | {"path": ""}}


def _advise(folder: Path, dataset: Path, described: Description) -> None:
    say(f'Made {folder}, from the dataset "{labels.printable(described.about.title)}".')
    if described.code:
        names = "".join(f"\n  {labels.printable(name)}" for name in described.code)
        warn(f"it holds code, which `dvc repro` runs with your rights. Read it first:{names}")
    else:
        say("It holds no code.")
    if count := described.notebooks_left_out:
        warn(f"it lacks {labels.count(count, 'notebook')} of theirs, which may have been private.")
    if not described.study:
        warn(
            f"it is of cipherclock {described.software_version}, and has no settings or notebooks. "
            "So this study imports its runs, and gives today's results."
        )
        say("Go there, and run `dvc repro`.")
        return
    source.warn_of_other_software(dataset, described)
    pinned = dict(software.pins_in(text.read(folder / software.FILE)))
    if others := sorted(pinned.keys() - software.installed()):
        warn(f"it pins packages that this cipherclock does not need: {', '.join(others)}")
    say(f"Go there, and run `pip install -r {software.FILE}` and then `dvc repro`.")
