"""Builds a release into a new folder: wheels, one-script bundles and SHA256SUMS.

The same sources, JDK and APK tools give the same bytes. See docs/releases.md.
"""

import argparse
import json
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from cipherclock import catalogue
from cipherclock.build import android, jni, licences, sources, tools, wheels
from cipherclock.build.payload import Payload
from cipherclock.build.programs import RUNNER
from cipherclock.commands import bundle
from cipherclock.common import abi as abis
from cipherclock.common import files, resources
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.plan import suite, suite_file
from cipherclock.raw.schema import Route

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
BUNDLED_SUITE = "quick"
_JAVA_ROUTES = [Route.JVM, Route.APP_PROCESS, Route.APK]
# Of musl and zig, of libc++, and of the Protocol Buffers in Tink.
_LINKED_LICENCES = {
    "musl-COPYRIGHT.txt": "MIT",
    "libcxx-LICENSE.txt": "Apache-2.0 WITH LLVM-exception",
    "tink-NOTICE.txt": "BSD-3-Clause",
}
_SUMMARIES = {
    wheels.PERMISSIVE: "Prebuilt programs that cipherclock runs on devices",
    wheels.GPL: "The program with which cipherclock measures wolfCrypt, and its source",
}
# The day of every file in a wheel. A zip cannot hold one before 1980.
_UNDATED = {"SOURCE_DATE_EPOCH": "315532800"}


def build(out: Path, chosen_abis: Sequence[str], libraries: Sequence[str]) -> None:
    """Fill an empty folder with the release."""
    _pack(ROOT, out)
    for name in _SUMMARIES:
        own = [each for each in libraries if _is_gpl(each) == (name == wheels.GPL)]
        if own or name == wheels.PERMISSIVE:
            _payload_wheel(name, chosen_abis, own, out)
    _bundles(chosen_abis, libraries, out)
    sums = "".join(f"{files.sha256(path)}  {path.name}\n" for path in sorted(out.iterdir()))
    (out / "SHA256SUMS").write_text(sums, encoding="utf-8")


def _is_gpl(library: str) -> bool:
    return catalogue.LIBRARIES[library].licence.startswith("GPL")


def _programs(libraries: Sequence[str]) -> Iterator[tuple[str, Route]]:
    for name in libraries:
        library = catalogue.LIBRARIES[name]
        routes = _JAVA_ROUTES if library.is_java else [Route.NATIVE]
        yield from (
            (name, route) for route in routes if route == Route.APK or not library.needs_apk
        )
    # Every Java library can be the provider in the experiment on JNI.
    if any(catalogue.LIBRARIES[name].is_java for name in libraries):
        yield from ((jni.LIBRARY, route) for route in _JAVA_ROUTES)


def _payload_wheel(
    name: str, chosen_abis: Sequence[str], libraries: Sequence[str], out: Path
) -> None:
    payload = Payload(use_wheels=False)
    runner = [(RUNNER, Route.NATIVE)] if name == wheels.PERMISSIVE else []
    for abi in chosen_abis:
        for library, route in (*runner, *_programs(libraries)):
            payload.program(abi, library, route)
    with tempfile.TemporaryDirectory() as scratch:
        project, package = Path(scratch), Path(scratch, wheels.package_of(name))
        payload.write(package)
        (package / "__init__.py").write_text(f'"""{_SUMMARIES[name]}."""\n', encoding="utf-8")
        (package / wheels.STAMP).write_text(f"{wheels.sources_sha256()}\n", encoding="utf-8")
        if name == wheels.GPL:
            _copy_source(libraries, package / "source")
        # It does not require cipherclock, as an index may have another project of that name.
        about = {
            "name": name,
            "version": PROJECT["version"],
            "description": _SUMMARIES[name],
            "requires-python": PROJECT["requires-python"],
            "license": _licence_expression(libraries, package),
            "license-files": [f"{package.name}/{licences.FOLDER}/*"],
        }
        lines = ["[project]", *(f"{key} = {json.dumps(value)}" for key, value in about.items())]
        lines += ["[tool.hatch.build]", "ignore-vcs = true", f'packages = ["{package.name}"]']
        (project / "pyproject.toml").write_text("\n".join(lines), encoding="utf-8")
        _pack(project, out)


def _copy_source(libraries: Sequence[str], folder: Path) -> None:
    """What the GPL calls the Corresponding Source: the library's, and ours that builds it."""
    copied = {f"{name}.tar.gz": sources.pinned(name).fetch() for name in libraries}
    beside = ("LICENSE", "README.md", "pyproject.toml", "pipelines/build_hook.py")
    copied |= {name: ROOT / name for name in beside}
    # The build code imports from the rest of the package.
    code = (ROOT / "pipelines/cipherclock").rglob("*")
    copied |= {
        str(path.relative_to(ROOT)): path for path in code if path.suffix in (".py", ".toml")
    }
    for name, path in (copied | wheels.source_files()).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def _licence_expression(libraries: Sequence[str], package: Path) -> str:
    texts = package / licences.FOLDER
    terms = {catalogue.LIBRARIES[name].licence for name in libraries if sources.is_pinned(name)}
    terms |= {term for name, term in _LINKED_LICENCES.items() if (texts / name).exists()}
    return " AND ".join(sorted({PROJECT["license"], *terms})).replace("GPL-3.0", "GPL-3.0-only")


def _pack(project: Path, out: Path) -> None:
    hatchling = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    tools.run([*hatchling, "--directory", out], project, _UNDATED)


def _bundles(chosen_abis: Sequence[str], libraries: Sequence[str], out: Path) -> None:
    whole = suite_file.load(BUNDLED_SUITE)
    if not any(set(group.libraries) & set(libraries) for group in whole.groups()):
        say(f"The suite {BUNDLED_SUITE} has none of these libraries, so there are no bundles.")
        return
    chosen = suite.narrow(whole, libraries, [], [], [])
    for abi in chosen_abis:
        name = f"cipherclock-{PROJECT['version']}-{BUNDLED_SUITE}-{abi}.sh"
        bundle.write(chosen, abi, Payload(use_wheels=False), out / name)


def _require_ready(out: Path, libraries: Sequence[str]) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(out, "it exists and is not empty", "Name a new folder.")
    if resources.ROOT != ROOT:
        cause = f"the cipherclock that it imports is not this checkout's, but in {resources.ROOT}"
        raise InputError(sys.executable, cause, "Run ./check once, then use .venv/bin/python.")
    if any(catalogue.LIBRARIES[name].is_java for name in libraries) and not android.can_build_apk():
        cause = "a release has the Java libraries' APKs, and this computer cannot build them"
        remedy = "Install aapt, zipalign, apksigner and android-framework-res."
        raise CipherclockError("the APKs", cause, remedy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--abi", action="append", help="repeatable; the default is all")
    parser.add_argument("--library", action="append", metavar="NAME", help="likewise")
    given = parser.parse_args()
    try:
        chosen_abis = sorted(set(map(abis.require_abi, given.abi or abis.ABIS)))
        names = given.library or catalogue.LIBRARIES
        libraries = sorted(set(map(catalogue.libraries.require, names)))
    except ValueError as error:
        parser.error(str(error))
    try:
        _require_ready(given.folder, libraries)
        given.folder.mkdir(parents=True, exist_ok=True)
        # So that a failure leaves nothing that looks like a release.
        with tempfile.TemporaryDirectory() as scratch:
            build(Path(scratch), chosen_abis, libraries)
            for path in sorted(Path(scratch).iterdir(), reverse=True):
                say(f"{path.stat().st_size / 1e6:6.1f} MB  {given.folder / path.name}")
                shutil.move(path, given.folder)
    except (CipherclockError, OSError) as error:
        say(str(error))
        sys.exit(getattr(error, "exit_status", 1))


if __name__ == "__main__":
    main()
