import pytest

from cipherclock.dataset.about import About
from dataset.fixtures import ABOUT, FORMAT_1, GOOGLE_BENCHMARK, HELD, pack


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A study that holds the stored raw runs and one imported file, with its dataset written."""
    raw = {
        "host.jsonl": (FORMAT_1 / "host.jsonl").read_text(),
        "imports/board.json": GOOGLE_BENCHMARK,
    }
    return pack(tmp_path_factory.mktemp("made"), raw, About.model_validate(ABOUT), held=HELD)
