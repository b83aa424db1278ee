"""The native harness, linked with a user's C and C++ or with another version of a library."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cipherclock import catalogue
from cipherclock.build import native, tools
from cipherclock.build.cache import cached
from cipherclock.build.own import cargo, origins
from cipherclock.build.own.library import OwnLibrary
from cipherclock.build.toolchain import INSIST_ON_O3, Toolchain
from cipherclock.common.errors import InputError

# Warnings are their author's business, and would crowd out the error.
_FLAGS = ("-O2", "-D_GNU_SOURCE", "-w", "-ferror-limit=3", "-MMD")
_PLAIN_FLAG = re.compile(r"-(?:[Omf]|std=)[\w+=.,-]*")
_COPY = "own-sources"


def harness(name: str, library: OwnLibrary, toolchain: Toolchain) -> tuple[Path, str]:
    """The executable, and its compiler with the flags."""
    if library.base:
        built = _other_version(name, library, toolchain)
        return built, native.description(library.base, toolchain)
    if library.cargo:
        archive, compiler = cargo.archive(name, library, toolchain)
        linked, description = (
            [archive],
            f"{compiler}; harness by {native.described(toolchain, ['-O2'])}",
        )
    else:
        units = library.units(toolchain.abi)
        linked = [*_objects(library, units, toolchain), *library.archives.get(toolchain.abi, ())]
        description = native.described(toolchain, _recorded(units, library))
    # Archives may come from C++, and Rust's need the unwinder that comes with it.
    is_cpp = bool(library.cargo or library.archives) or any(map(_is_cpp, units))
    try:
        built = native.executable(name, toolchain, native.harness_sources(), None, linked, is_cpp)
    except tools.Failed as failure:
        cause = f"it does not link for {toolchain.abi}"
        raise failure.blaming(library.sources or library.cargo, cause) from None
    return built, description


def _recorded(units: dict[str, list[str]], library: OwnLibrary) -> list[str]:
    """Runs are published, so of a macro or a path they say only that there was one."""
    stated = dict.fromkeys(flag for flags in units.values() for flag in flags)
    plain = [flag for flag in stated if _PLAIN_FLAG.fullmatch(flag)]
    everywhere = [flag for flag in plain if all(flag in flags for flags in units.values())]
    some = " ".join(flag for flag in plain if flag not in everywhere)
    remarks = {
        f"(some files: {some})": some,
        "(and other flags)": len(plain) < len(stated),
        "(with archives from another build)": library.archives,
    }
    return ["-O2", *everywhere, *(text for text, applies in remarks.items() if applies)]


def _other_version(name: str, library: OwnLibrary, toolchain: Toolchain) -> Path:
    base = library.base
    source = origins.in_registry(name, library) if library.crate else origins.Local(library)
    place, cause = f"own_libraries.{name}", f"it does not build as {base} for {toolchain.abi}"
    try:
        built = native.library(base, toolchain, source)
        is_cpp = catalogue.LIBRARIES[base].language == "c++"
        return native.executable(base, toolchain, native.own_sources(base), built, is_cpp=is_cpp)
    except tools.Failed as failure:
        raise failure.blaming(place, cause) from None
    except (FileNotFoundError, NotADirectoryError) as error:
        lacking = Path(error.filename or "a file").name
        remedy = f"Give the top of {base}'s source tree, in a version near the built-in one."
        raise InputError(place, f"{cause}, as it has no {lacking}", remedy) from None


def _within_the_copy(flag: str) -> str:
    return re.sub(r"^-I(?=[^/])", f"-I{_COPY}/", flag)


def _is_cpp(unit: str) -> bool:
    return not unit.endswith((".c", ".S"))


def _require_all_within(scratch: Path, dependencies: Path, unit: Path) -> None:
    """Only the library's folder is hashed, so an edit of any other file would go unnoticed."""
    for path in map(scratch.joinpath, tools.prerequisites(dependencies)):
        if not path.resolve().is_relative_to(scratch.resolve()):
            cause = f"it includes {path}, from outside its library's folder"
            remedy = "Put a copy or a symbolic link in that folder, and include it by that name."
            raise InputError(unit, cause, remedy)


def _objects(library: OwnLibrary, units: dict[str, list[str]], toolchain: Toolchain) -> list[Path]:
    headers = native.public_headers()
    if not units:
        remedy = "`cipherclock skeleton NAME` writes an adapter to start from."
        raise InputError(library.sources, "it holds no C or C++ file", remedy)

    def make(out: Path, scratch: Path) -> None:
        env = toolchain.environment(scratch)
        # In a copy, so that nothing is compiled that the hash leaves out.
        origins.copy(library.tree, scratch / _COPY)
        origins.copy({path.name: path for path in headers}, scratch / "cipherclock")
        searched = ["-Icipherclock", f"-I{_COPY}", f"-I{_COPY}/include"]

        def compile_one(unit: str) -> None:
            compiler = "payload-c++" if _is_cpp(unit) else "payload-cc"
            product = out / f"{unit}.o"
            product.parent.mkdir(parents=True, exist_ok=True)
            own = [*map(_within_the_copy, units[unit]), *INSIST_ON_O3 * ("-O3" in units[unit])]
            command = [compiler, *_FLAGS, *own, *searched, "-c", f"{_COPY}/{unit}"]
            read = scratch / _COPY / f"{unit}.d"
            tools.run([*command, "-MF", read, "-o", product], scratch, env)
            _require_all_within(scratch, read, library.tree[unit])

        with ThreadPoolExecutor(tools.JOBS) as pool:
            list(pool.map(compile_one, units))

    inputs = [library.content_sha256, *headers, _FLAGS, toolchain.description]
    try:
        folder = cached(f"own-{toolchain.abi}", inputs, make)
    except tools.Failed as failure:
        cause = f"it does not compile for {toolchain.abi}"
        raise failure.blaming(library.sources, cause, copied_to=_COPY) from None
    return [folder / f"{unit}.o" for unit in units]
