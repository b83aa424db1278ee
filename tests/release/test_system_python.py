"""Debian 12's own Python is the oldest that the package accepts, and lacks part of tarfile."""

import shutil
import subprocess
import tarfile
import tomllib

import pytest

import needs
from cipherclock.common import tar
from study import ROOT

PYTHON = "/usr/bin/python3.11"


@pytest.mark.slow
def test_it_unpacks_an_archive_and_nothing_outside_the_folder(tmp_path):
    if not shutil.which(PYTHON):
        pytest.skip(f"there is no {PYTHON}")
    needs.installed("uv")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for name in ("inside", "../outside"):
            archive.addfile(tarfile.TarInfo(name))
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [backport] = [each for each in wanted if "tarfile" in each]
    code = f"import runpy; runpy.run_path({tar.__file__!r})['unpack']('a.tar', 'into')"
    uv = ["uv", "run", "--quiet", "--no-project", "--isolated", "--python", PYTHON]
    done = subprocess.run(
        [*uv, "--with", backport, "python", "-c", code], cwd=tmp_path, capture_output=True
    )
    assert b"OutsideDestinationError" in done.stderr
    assert (tmp_path / "into/inside").exists()
    assert not (tmp_path / "outside").exists()
