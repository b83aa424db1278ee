import msgspec
import pytest

from cipherclock.common import files
from cipherclock.dataset import contents
from cipherclock.dataset.about import About
from cipherclock.raw import listing
from cipherclock.raw.listing import Listing
from dataset.fixtures import ABOUT, FORMAT_1, GOOGLE_BENCHMARK


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A study that holds the stored raw runs and one imported file, with its dataset written."""
    study = tmp_path_factory.mktemp("made")
    raw = study / listing.FOLDER
    files.write_atomically(raw / "host.jsonl", (FORMAT_1 / "host.jsonl").read_bytes())
    files.write_atomically(raw / "imports/board.json", GOOGLE_BENCHMARK.encode())
    names = {name: files.sha256(raw / name) for name in ("host.jsonl", "imports/board.json")}
    (raw / listing.NAME).write_bytes(msgspec.json.encode(Listing("stored", names)))
    return contents.write(study, About.model_validate(ABOUT))
