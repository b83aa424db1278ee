"""A fresh copy of the project's files, as a user's clone would be."""

import shutil
import subprocess

import yaml

from study import ROOT

_NEEDED = (
    "dvc.yaml",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".dvcignore",
    ".gitignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "data/published",
    "analysis",
    "device_payloads",
    "notebooks",
    "pipelines",
)


def copy_into(folder):
    for name in _NEEDED:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "executed")
            )
        else:
            shutil.copyfile(ROOT / name, folder / name)
    if not (folder / "params.yaml").exists():
        shutil.copyfile(ROOT / "params.yaml", folder / "params.yaml")
    for command in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", *command], cwd=folder, check=True)


def keep_notebooks(folder, *names):
    """Shortens a pipeline whose test is about something else. Other tests run every notebook."""
    params = yaml.safe_load((folder / "params.yaml").read_text())
    (folder / "params.yaml").write_text(yaml.safe_dump(params | {"report": {"sections": [*names]}}))
