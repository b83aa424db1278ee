"""The Java harness, with a user's provider or adapter, or with another version of a library."""

import zipfile
from pathlib import Path

from cipherclock.build import java, tools
from cipherclock.build.cache import cached
from cipherclock.build.own import origins
from cipherclock.build.own.library import OwnLibrary
from cipherclock.common import text
from cipherclock.common.errors import InputError

_FLAGS = ("--release", "8", "-g:none", "-encoding", "UTF-8", "-nowarn", "-Xmaxerrs", "3")
# A jar's annotation processors and sources are no part of what is measured.
_ONLY_THIS_FILE = ("-proc:none", "-sourcepath", "")
_FOR_PROVIDER = """package cipherclock;

final class OwnAdapter extends Jca {{
  private static final java.security.Provider PROVIDER = new {provider}();

  OwnAdapter() {{
    super(PROVIDER);
  }}
}}
"""


def jars(name: str, library: OwnLibrary) -> list[Path]:
    """The harness with its adapter, and then the library's own."""
    own = [each for path in library.jar for each in _jars_in(path)]
    if library.base:
        # Compiled against the built-in version, so a class that this one lacks costs few cases.
        return [java.harness(library.base), *(own or [origins.in_registry(name, library).fetch()])]
    return [_harness(library, own), *own]


def _jars_in(path: Path) -> list[Path]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except zipfile.BadZipFile:
        raise InputError(path, "not a whole jar or aar", "Build or download it again.") from None
    if "classes.jar" not in names:
        return [path]
    if any(name.startswith("jni/") and name.endswith(".so") for name in names):
        remedy = "Measure its native code with `sources` and `archives`."
        raise InputError(path, "it has native libraries, which payloads cannot carry", remedy)
    inner = [
        "classes.jar",
        *sorted(n for n in names if n.startswith("libs/") and n.endswith("jar")),
    ]

    def make(out: Path, _: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            for number, name in enumerate(inner):
                (out / f"{number}.jar").write_bytes(archive.read(name))

    folder = cached("aar", [path], make)
    return [folder / f"{number}.jar" for number in range(len(inner))]


def _harness(library: OwnLibrary, own: list[Path]) -> Path:
    bare = java.harness("platform")
    adapter = library.adapter.name if library.adapter else "OwnAdapter.java"

    def make(out: Path, scratch: Path) -> None:
        generated = _FOR_PROVIDER.format(provider=library.provider)
        source = text.read(library.adapter) if library.adapter else generated
        (scratch / adapter).write_text(source, "utf-8")
        # Copies, since a class path cannot hold every name.
        copies = {f"{number}.jar": jar for number, jar in enumerate([bare, *own])}
        origins.copy(copies, scratch)
        options = [*_FLAGS, *_ONLY_THIS_FILE, "-cp", ":".join(copies), "-d", "."]
        tools.run(["javac", *options, adapter], scratch)
        added = java.classes_in(scratch)
        if f"cipherclock/{Path(adapter).stem}.class" not in added:
            cause = f"it does not define the class cipherclock.{Path(adapter).stem}"
            raise InputError(library.adapter, cause, "Begin it with `package cipherclock;`.")
        java.write_jar(out / "harness.jar", java.entries(bare) | added)

    inputs = [library.content_sha256, adapter, bare, _FOR_PROVIDER, _FLAGS, java.compiler()]
    try:
        return cached("own-jar", inputs, make) / "harness.jar"
    except tools.Failed as failure:
        if library.adapter:
            raise failure.blaming(library.adapter, "it does not compile", adapter) from None
        cause = f"it has no public provider {library.provider} that is made without arguments"
        raise failure.blaming(library.jar[0], cause) from None
