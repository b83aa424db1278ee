"""The runner, and one executable per native library."""

import ast
import importlib
import inspect
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from cipherclock import catalogue
from cipherclock.build import sources, tools
from cipherclock.build.cache import cached
from cipherclock.build.toolchain import Toolchain
from cipherclock.common import resources
from cipherclock.common.console import say

_NATIVE = resources.PAYLOAD_SOURCES / "native"
_RUNNER = resources.PAYLOAD_SOURCES / "runner"
_OWN_FLAGS = ("-O2", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Wshadow", "-Werror")
_COMPILERS = {".c": ("payload-cc", "-std=c11"), ".cpp": ("payload-c++", "-std=c++17")}


class Tree(Protocol):
    @property
    def version(self) -> str: ...
    @property
    def sha256(self) -> str: ...
    def unpack(self, into: Path) -> Path: ...


def runner(toolchain: Toolchain) -> Path:
    return executable("runner", toolchain, runner_sources(), None)


def runner_sources() -> list[Path]:
    shared = [_NATIVE / name for name in ("calibration_loops.h", "filter.c", "filter.h")]
    return [*sorted(_RUNNER.glob("*.[ch]")), *shared]


def harness(name: str, toolchain: Toolchain, adapter: Sequence[Path] = ()) -> Path:
    """The harness linked with a library and its adapter, or with the `adapter` files instead."""
    built = library(name, toolchain, sources.pinned(name))
    own = [*harness_sources(), *adapter] if adapter else own_sources(name)
    is_cpp = catalogue.LIBRARIES[name].language == "c++"
    return executable(name, toolchain, own, built, is_cpp=is_cpp)


def harness_sources() -> list[Path]:
    return sorted(_NATIVE.glob("*.[ch]"))


def public_headers() -> list[Path]:
    return [_NATIVE / "adapter.h", _NATIVE / "closures.h"]


def own_sources(name: str) -> list[Path]:
    """The harness and a library's adapter, which are compiled in one folder."""
    return [*harness_sources(), *sorted(_NATIVE.glob(f"adapters/{name}/*"))]


def description(name: str, toolchain: Toolchain) -> str:
    recipe = importlib.import_module(f"cipherclock.build.recipes.{name}")
    return described(toolchain, recipe.flags(toolchain.abi))


def described(toolchain: Toolchain, flags: Sequence[str]) -> str:
    """The compiler and flags, as runs record them."""
    own = "; cipherclock's allocator and memory functions" * ("-static" in toolchain.link_flags)
    return " ".join((toolchain.description, *flags)) + own


def library(name: str, toolchain: Toolchain, source: Tree) -> Path:
    """The folder with the headers and the archive that a library's recipe makes of `source`."""
    recipe = importlib.import_module(f"cipherclock.build.recipes.{name}")

    def make(out: Path, scratch: Path) -> None:
        tree = source.unpack(scratch)
        say(f"Building {name} {source.version} for {toolchain.abi} (once; later runs reuse it)")
        recipe.build(toolchain, tree, out)

    # Without its comments and layout, so that rewording a recipe costs no rebuild.
    logic = ast.unparse(ast.parse(inspect.getsource(recipe)))
    inputs = [
        source.sha256,
        logic,
        toolchain.description,
        *sorted(_NATIVE.glob(f"config/{name}.h")),
    ]
    return cached(f"lib{name}-{toolchain.abi}", inputs, make)


def executable(
    name: str,
    toolchain: Toolchain,
    own: list[Path],
    built: Path | None,
    linked: Sequence[Path] = (),
    is_cpp: bool = False,
) -> Path:
    """`built` holds a library's headers and archive. `linked` are further objects and archives."""
    archives = [str(built / "library.a")] if built else []
    linker = "payload-c++" if is_cpp else "payload-cc"

    def make(out: Path, scratch: Path) -> None:
        objects = compiled(own, built, toolchain, scratch)
        objects += [str(path.resolve()) for path in linked]
        link = [linker, "-O2", *objects, *archives, *toolchain.link_flags, "-o", str(out / name)]
        tools.run(link, scratch, toolchain.environment(scratch))

    inputs = [*own, archives, _OWN_FLAGS, _COMPILERS, toolchain.description, toolchain.link_flags]
    return cached(f"{name}-{toolchain.abi}", [*inputs, *linked], make) / name


def compiled(own: list[Path], built: Path | None, toolchain: Toolchain, scratch: Path) -> list[str]:
    """The names of the objects, which lie in `scratch`."""
    headers = ["-isystem", str(built / "include")] if built else []
    env = toolchain.environment(scratch)
    # Compiled under their bare names, so that no path reaches the executable.
    for path in own:
        shutil.copyfile(path, scratch / path.name)

    def compile_one(path: Path) -> str:
        command = [*_COMPILERS[path.suffix], *_OWN_FLAGS, *headers, "-c", path.name]
        tools.run([*command, "-o", f"{path.name}.o"], scratch, env)
        return f"{path.name}.o"

    with ThreadPoolExecutor(tools.JOBS) as pool:
        return list(pool.map(compile_one, [each for each in own if each.suffix in _COMPILERS]))
