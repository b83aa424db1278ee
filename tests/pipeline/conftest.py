import pytest

from study import Faults, Study


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study").use_faulty_payload()


@pytest.fixture
def faults():
    controls = Faults()
    yield controls
    # Lets a job that a failed test left at a gate run to its end.
    controls.set("none")
