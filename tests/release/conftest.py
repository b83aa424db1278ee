import functools
import shutil

import pytest

from release.fixtures import VERSIONS, unpack, unpack_study
from study import CIPHERCLOCK


@pytest.fixture(params=VERSIONS)
def released(tmp_path, request):
    """Each release's study, upgraded."""
    study = unpack_study(tmp_path, request.param)
    study.run(*CIPHERCLOCK, "upgrade")
    return study


@pytest.fixture(scope="session")
def reproduced(tmp_path_factory):
    """Gives a release's study after `upgrade` and `dvc repro`, with no device attached."""

    @functools.cache
    def reproduce(version):
        folder = tmp_path_factory.mktemp(version)
        study = unpack_study(folder, version)
        study.env["XDG_DATA_HOME"] = str(folder / "data")
        if version == "0.1.0":
            own = unpack(folder / "later", "0.2.0") / "notebooks/mine.py"
            shutil.copy(own, study.folder / "notebooks")
        # Other tests run every notebook.
        study.params["report"] = {"sections": ["mine", "jni"]}
        study.configure()
        study.run("git", "init", "--quiet")
        study.run(*CIPHERCLOCK, "upgrade")
        study.run("dvc", "repro")
        return study

    return reproduce
