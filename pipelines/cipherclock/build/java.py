"""The Java harness, as one jar per library."""

import zipfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from cipherclock import catalogue
from cipherclock.build import jni, sources, tools
from cipherclock.build.cache import cached
from cipherclock.common import resources

_JAVA = resources.PAYLOAD_SOURCES / "java"
# Android 8 has the library of Java 8. Newer JDKs call that release obsolete. Tink's classes name
# annotations that its jar lacks.
_LINT = ("-Xlint:all,-options,-classfile", "-Werror")
_FLAGS = ("--release", "8", "-g:none", "-encoding", "UTF-8", *_LINT)


@cache
def compiler() -> str:
    printed = tools.run(["javac", "-version"], Path.cwd())
    return next(line for line in printed.splitlines() if line.startswith("javac"))


def description() -> str:
    return f"{compiler()} --release 8"


def dependencies(library: str, for_android: bool = False) -> list[Path]:
    """The library's own jar, unless the runtime supplies it."""
    if not sources.is_pinned(library):
        return []
    supplied = for_android and catalogue.LIBRARIES[library].part_of_android
    return [] if supplied else [sources.pinned(library).fetch()]


def _adapter_sources(library: str) -> list[Path]:
    if library == jni.LIBRARY:
        return sorted(jni.SOURCES.glob("*.java"))
    return sorted(_JAVA.glob(f"adapters/{library.capitalize()}*.java"))


def harness(library: str, adapter: Path | None = None) -> Path:
    """The harness with a library's adapter, or with the `adapter` file instead."""
    own = [
        *sorted(_JAVA.glob("harness/*.java")),
        *([adapter] if adapter else _adapter_sources(library)),
    ]
    jars = dependencies(library)

    def make(out: Path, scratch: Path) -> None:
        write_jar(out / "harness.jar", compiled(own, jars, scratch))

    return (
        cached(f"{library}-jar", [*own, *map(str, jars), _FLAGS, compiler()], make) / "harness.jar"
    )


def compiled(own: Sequence[Path], jars: Sequence[Path], scratch: Path) -> dict[str, bytes]:
    """The class files of these sources, as entries of a jar."""
    class_path = ":".join(map(str, [scratch, *jars]))
    tools.run(["javac", *_FLAGS, "-cp", class_path, "-d", scratch, *own], scratch)
    return classes_in(scratch)


def classes_in(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.class")}


def entries(jar: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(jar) as archive:
        return {
            each.filename: archive.read(each) for each in archive.infolist() if not each.is_dir()
        }


def write_jar(path: Path, contents: Mapping[str, bytes]) -> None:
    """Sorted, undated and uncompressed, so that the same entries give the same bytes anywhere."""
    with zipfile.ZipFile(path, "w") as jar:
        for name in sorted(contents):
            jar.writestr(zipfile.ZipInfo(name), contents[name])
