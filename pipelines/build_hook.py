"""Run by hatchling. It writes the commit into a wheel, so that datasets can name it."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CommitHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        git = runpy.run_path(f"{self.root}/pipelines/cipherclock/common/git.py")
        self._scratch = tempfile.TemporaryDirectory()
        path = Path(self._scratch.name, "commit.txt")
        path.write_text(git["commit_of"](Path(self.root)), encoding="utf-8")
        build_data["force_include"][str(path)] = "cipherclock/files/commit.txt"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
