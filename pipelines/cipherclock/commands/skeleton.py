"""A working adapter and its suite, from which to measure a library of one's own."""

from pathlib import Path

from cipherclock.common import files, outputs, resources

_SKELETONS = resources.PAYLOAD_SOURCES / "skeletons"
_SUITE = """own_libraries:
  {name}: {{{entry}}}
libraries: [{name}, {built_in}]
cases:
  - algorithms: sha-256
    sizes: [64, 1KiB, 16KiB]
"""


def write(name: str, in_java: bool, folder: Path) -> tuple[Path, Path]:
    """The paths of the adapter and of the suite."""
    source = _SKELETONS / ("OwnAdapter.java" if in_java else "adapter.c")
    adapter, suite = Path("libs", name, source.name), folder / f"{name}.yaml"
    outputs.require_absent([folder / adapter, suite])
    entry = f"adapter: {adapter}" if in_java else f"sources: {adapter.parent}"
    built_in = "platform" if in_java else "openssl"
    files.write_atomically(folder / adapter, source.read_bytes())
    files.write_atomically(suite, _SUITE.format(name=name, entry=entry, built_in=built_in).encode())
    return folder / adapter, suite
