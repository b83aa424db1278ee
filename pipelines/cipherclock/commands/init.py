"""A new study folder. The notebooks and the published figures stay in the package."""

import functools
import hashlib
import json
import shutil
import subprocess
import textwrap
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from cipherclock.build import payload
from cipherclock.common import resources, software, yaml_edit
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
_EXAMPLE = resources.ROOT / "notebooks/example_paper"
_HEADING = "# Add stages of your own at the end. `cipherclock upgrade` keeps them.\n"


def require_room(folder: Path) -> None:
    if folder.exists() and (
        not folder.is_dir() or any(each.name not in (".git", ".venv") for each in folder.iterdir())
    ):
        raise InputError(folder, "it exists and is not empty", "Name a new folder.")


def create(folder: Path) -> None:
    """Make a study in a folder that is new or empty."""
    require_room(folder)
    for name in (".dvc", "notebooks"):
        (folder / name).mkdir(parents=True)
    for name in _COPIED:
        shutil.copyfile(resources.ROOT / name, folder / name)
    pipeline = yaml.safe_dump({"stages": stages()}, sort_keys=False)
    (folder / "dvc.yaml").write_text(_HEADING + pipeline, encoding="utf-8")
    (folder / ".gitignore").write_text("\n".join(IGNORED_BY_GIT) + "\n", encoding="utf-8")
    (folder / software.FILE).write_text(software.requirements(software.installed()), "utf-8")
    study_id.write_new(folder)
    if shutil.which("git"):
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    else:
        (folder / ".dvc/config.local").write_text("[core]\n    no_scm = true\n", encoding="utf-8")


def add_paper(folder: Path) -> None:
    """Give a new study the example paper, its notebook, and a stage that builds it."""
    (folder / "paper").mkdir()
    shutil.copyfile(_EXAMPLE / "paper.tex", folder / "paper/paper.tex")
    shutil.copyfile(_EXAMPLE / "paper.py", folder / "notebooks/paper.py")
    with (folder / "dvc.yaml").open("a", encoding="utf-8") as pipeline:
        pipeline.write(textwrap.indent((_EXAMPLE / "stage.yaml").read_text("utf-8"), "  "))
    configure(folder, {"report": {"style": "column"}})


def configure(folder: Path, values: Mapping[str, Any]) -> None:
    """Set these in a new study's params.yaml, which keeps its comments."""
    chosen = yaml_edit.load(folder / "params.yaml")
    for section, own in values.items():
        if chosen.get(section) and isinstance(own, dict) and section != "labels":
            chosen[section].update({name: yaml_edit.inline(each) for name, each in own.items()})
        else:
            chosen[section] = yaml_edit.inline(own)
    (folder / "params.yaml").write_text(yaml_edit.dump(chosen), encoding="utf-8")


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
