from pathlib import Path

import pytest

from cipherclock import importers


@pytest.fixture(scope="session")
def fixture():
    """The text of one of the small files in fixtures/."""
    return lambda name: (Path(__file__).parent / "fixtures" / name).read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Imports text or bytes as a file called `in`, with a mapping called `map`."""
    folder = tmp_path_factory.mktemp("importers")

    def load(content, mapping=None):
        (folder / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        if mapping is not None:
            (folder / "map").write_bytes(mapping.encode())
        return importers.read(folder / "in", None if mapping is None else folder / "map")

    return load
