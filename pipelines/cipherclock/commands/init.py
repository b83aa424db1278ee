"""A new study folder. The notebooks and the published figures stay in the package."""

import functools
import hashlib
import json
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from cipherclock.build import payload
from cipherclock.common import resources
from cipherclock.common.errors import InputError
from cipherclock.raw import study_id

Stages = dict[str, Any]
"""The section `stages` of a dvc.yaml."""

IGNORED_BY_GIT = (
    *("__pycache__/", ".ipynb_checkpoints/", "/build/", "/data/raw/", "/data/results/"),
    *("/data/tidy/", "/results/", "/runs/", "/scratch/"),
)
_COPIED = ("params.yaml", ".dvcignore", ".dvc/config", ".dvc/.gitignore")
_IN_THE_PACKAGE = ("analysis/", "data/published", "device_payloads", "pipelines/")
_HEADING = "# Add stages of your own at the end. `cipherclock upgrade` keeps them.\n"


def create(folder: Path) -> None:
    """Make a study in a folder that is new or empty."""
    if folder.exists() and (
        not folder.is_dir() or any(each.name not in (".git", ".venv") for each in folder.iterdir())
    ):
        raise InputError(folder, "it exists and is not empty", "Name a new folder.")
    for name in (".dvc", "notebooks"):
        (folder / name).mkdir(parents=True)
    for name in _COPIED:
        shutil.copyfile(resources.ROOT / name, folder / name)
    pipeline = yaml.safe_dump({"stages": stages()}, sort_keys=False)
    (folder / "dvc.yaml").write_text(_HEADING + pipeline, encoding="utf-8")
    (folder / ".gitignore").write_text("\n".join(IGNORED_BY_GIT) + "\n", encoding="utf-8")
    study_id.write_new(folder)
    if shutil.which("git"):
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    else:
        (folder / ".dvc/config.local").write_text("[core]\n    no_scm = true\n", encoding="utf-8")


@functools.cache
def stages() -> Stages:
    """A study's stages: the checkout's, depending on the installed version and not on source.

    `build` always runs, and writes that version. Its `meta` tells `upgrade` which stages these are.
    """
    made: Stages = yaml.safe_load((resources.ROOT / "dvc.yaml").read_bytes())["stages"]
    del made["build"]["deps"]
    made["build"]["always_changed"] = True
    for stage in (each for name, each in made.items() if name != "build"):
        stage["deps"] = [each for each in stage["deps"] if not each.startswith(_IN_THE_PACKAGE)]
        if payload.FOLDER.as_posix() not in stage["deps"]:
            stage["deps"].append(payload.VERSION_FILE.as_posix())
    digest = hashlib.sha256(json.dumps(made, sort_keys=True).encode()).hexdigest()
    version = metadata.version("cipherclock")
    made["build"]["meta"] = {"cipherclock": version, "pipeline": f"sha256-{digest[:12]}"}
    return made
