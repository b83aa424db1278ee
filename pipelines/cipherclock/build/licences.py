"""The licence texts that must go with each program, taken from the archives that it is built of."""

import io
import re
import tarfile
import zipfile
from pathlib import Path

from cipherclock import catalogue
from cipherclock.build import jni, sources, toolchain
from cipherclock.build.cache import cached
from cipherclock.build.own.library import OwnLibrary
from cipherclock.build.toolchain import Compiler
from cipherclock.common import resources
from cipherclock.raw.schema import Route

FOLDER = "licences"

_NOTICES = resources.PAYLOAD_SOURCES / "notices"
_WITH_MUSL = {"zig-LICENSE": "LICENSE", "musl-COPYRIGHT": "lib/libc/musl/COPYRIGHT"}
# The NDK's are under the same terms as zig's copies.
_WITH_CPP = {
    f"{name}-LICENSE": f"lib/{name}/LICENSE.TXT" for name in ("libcxx", "libcxxabi", "libunwind")
}
_OWN_TEXT = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)[\w.-]*", re.ASCII | re.IGNORECASE)


def of(library: str, route: Route, compiler: Compiler, own: OwnLibrary | None) -> dict[str, Path]:
    """The texts for one program, under their names in a payload."""
    texts = {"cipherclock-LICENSE": resources.ROOT / "LICENSE"}
    traits = own.traits if own else catalogue.LIBRARIES.get(library)
    # Termux's libraries, and those that are part of Android, are on the phone already.
    is_supplied = (route == Route.NATIVE and compiler == "termux") or (
        route in (Route.APP_PROCESS, Route.APK) and traits and traits.part_of_android and not own
    )
    if library == jni.LIBRARY:
        texts |= _of_pinned("mbedtls") | _of_pinned("libsodium")
    elif traits and sources.is_pinned(traits.name) and not (is_supplied or (own and own.folder)):
        texts |= _of_pinned(traits.name)
    if route == Route.NATIVE and not is_supplied:
        # A user's code may be C++, or link archives that are.
        is_cpp = bool(own and not own.base) or bool(traits and traits.language == "c++")
        linked = (_WITH_MUSL if compiler == "zig" else {}) | (_WITH_CPP if is_cpp else {})
        texts |= {name: toolchain.zig_folder() / path for name, path in linked.items()}
    if own:
        found = filter(_OWN_TEXT.fullmatch, own.tree)
        texts |= {f"{library}-{name.removesuffix('.txt')}": own.tree[name] for name in found}
    return {f"{FOLDER}/{name}.txt": path for name, path in texts.items()}


def _of_pinned(name: str) -> dict[str, Path]:
    source = sources.pinned(name)
    names = {Path(member).stem: member for member in source.licences}

    def make(out: Path, _: Path) -> None:
        for stem, member in names.items():
            (out / stem).write_bytes(_read(source, member))

    folder = cached(f"licences-{name}", [source.sha256, source.licences], make)
    texts = {f"{name}-{stem}": folder / stem for stem in names}
    notice = _NOTICES / f"{name}.txt"
    return texts | ({f"{name}-NOTICE": notice} if notice.exists() else {})


def _read(source: sources.Source, member: str) -> bytes:
    if source.maven:
        with zipfile.ZipFile(source.fetch()) as jar:
            return jar.read(member)
    content = source.fetch().read_bytes()
    path = Path(source.crate.replace("@", "-"), source.folder, member).as_posix()
    for part in re.split(r"(?<=\.tar\.gz)/", path):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            found = archive.extractfile(part)
            assert found, "a pin names files"
            content = found.read()
    return content
