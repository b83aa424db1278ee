"""A working adapter and its suite, from which to measure a library of one's own."""

from pathlib import Path
from typing import Literal

from cipherclock.common import files, outputs, resources

Language = Literal["c", "java", "rust"]
_SKELETONS = resources.PAYLOAD_SOURCES / "skeletons"
_ADAPTERS = {"c": "adapter.c", "java": "OwnAdapter.java", "rust": "src/lib.rs"}
_SUITE = """own_libraries:
  {name}: {{{entry}}}
libraries: [{name}, {built_in}]
cases:
  - algorithms: sha-256
    sizes: [64, 1KiB, 16KiB]
"""
# Its name differs from that of a crate which it is named after, and depends on.
_MANIFEST = """[package]
name = "{name}-adapter"
version = "0.1.0"
edition = "2021"

[dependencies]
sha2 = "0.10"
"""


def write(name: str, language: Language, folder: Path) -> tuple[Path, Path]:
    """The paths of the adapter and of the suite."""
    own = Path("libs", name)
    adapter, suite = own / _ADAPTERS[language], Path(f"{name}.yaml")
    entry = {"c": f"sources: {own}", "java": f"adapter: {adapter}", "rust": f"cargo: {own}"}
    built_in = "platform" if language == "java" else "openssl"
    texts = {
        adapter: (_SKELETONS / adapter.name).read_text("utf-8"),
        suite: _SUITE.format(name=name, entry=entry[language], built_in=built_in),
    }
    if language == "rust":
        texts[own / "Cargo.toml"] = _MANIFEST.format(name=name)
    outputs.require_absent([folder / path for path in texts])
    for path, text in texts.items():
        files.write_atomically(folder / path, text.encode())
    return folder / adapter, folder / suite
