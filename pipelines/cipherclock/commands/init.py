"""A new study folder: the pipeline and notebooks, without the project's source."""

import shutil
import subprocess
from pathlib import Path

import yaml

from cipherclock.build import payload
from cipherclock.common import resources
from cipherclock.common.errors import InputError
from cipherclock.raw import study_id

_COPIED = (
    "params.yaml",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "data/published/*",
    "notebooks/*.py",
    "notebooks/*.ipynb",
)
_SOURCE_FOLDERS = ("analysis/", "device_payloads", "pipelines/")
_IGNORED = (
    "__pycache__/\n.ipynb_checkpoints/\n/build/\n/data/raw/\n/data/tidy/\n/results/\n/runs/\n"
    "/scratch/\n"
)


def create(folder: Path) -> None:
    if folder.exists() and (
        not folder.is_dir() or any(each.name not in (".git", ".venv") for each in folder.iterdir())
    ):
        raise InputError(folder, "it exists and is not empty", "Name a new folder.")
    for source in (path for pattern in _COPIED for path in resources.ROOT.glob(pattern)):
        copy = folder / source.relative_to(resources.ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    (folder / "dvc.yaml").write_text(_pipeline())
    (folder / ".gitignore").write_text(_IGNORED)
    study_id.write_new(folder)
    if shutil.which("git"):
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    else:
        (folder / ".dvc/config.local").write_text("[core]\n    no_scm = true\n")


def _pipeline() -> str:
    """A study has no source to depend on, so its stages depend on the installed version."""
    pipeline = yaml.safe_load((resources.ROOT / "dvc.yaml").read_text())
    for name, entry in pipeline["stages"].items():
        stage = entry.get("do", entry)
        own = [each for each in stage["deps"] if not each.startswith(_SOURCE_FOLDERS)]
        if name == "build":
            stage["always_changed"] = True
        elif own != stage["deps"] and str(payload.FOLDER) not in own:
            own.append(str(payload.VERSION_FILE))
        stage["deps"] = own
    return yaml.safe_dump(pipeline, sort_keys=False)
