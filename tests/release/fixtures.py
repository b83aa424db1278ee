"""What the releases made. Never rewrite these files: add a folder for a new release.

Each study.tar.xz holds a study from `cipherclock init`, after `dvc repro` on a host and a test
phone, and its store. Figures, executed notebooks and the report are left out. 0.1.0's store also
has the results of an earlier suite, and 0.2.0's study a notebook of the user's own.
"""

import tarfile
from pathlib import Path

import yaml

from study import Study

FOLDER = Path(__file__).parent
VERSIONS = sorted(path.parent.name for path in FOLDER.glob("*/study.tar.xz"))


def unpack(folder, version):
    """The study's folder, as the release left it."""
    with tarfile.open(FOLDER / version / "study.tar.xz") as packed:
        packed.extraction_filter = getattr(tarfile, "data_filter", None)
        packed.extractall(folder)
    return folder / "study"


def unpack_study(folder, version="0.1.0"):
    """The study, set to measure nothing."""
    study = Study(folder / "study")
    study.params = yaml.safe_load((unpack(folder, version) / "params.yaml").read_text())
    study.configure(targets=[])
    return study
