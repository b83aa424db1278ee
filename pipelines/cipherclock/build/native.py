"""The runner, and one executable per native library."""

import ast
import importlib
import inspect
import shutil
from collections.abc import Sequence
from pathlib import Path

from cipherclock import resources
from cipherclock.build import sources, tools
from cipherclock.build.cache import cached
from cipherclock.build.toolchain import Toolchain
from cipherclock.console import say

_NATIVE = resources.PAYLOAD_SOURCES / "native"
_RUNNER = resources.PAYLOAD_SOURCES / "runner"
_OWN_FLAGS = ("-std=c11", "-O2", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Wshadow", "-Werror")


def runner(toolchain: Toolchain) -> Path:
    return _executable("runner", toolchain, sorted(_RUNNER.glob("*.[ch]")), [])


def harness(library: str, toolchain: Toolchain, adapter: Sequence[Path] = ()) -> Path:
    """The harness linked with a library and its adapter, or with the `adapter` files instead."""
    built = _library(library, toolchain)
    own = [*sorted(_NATIVE.glob("*.[ch]")), *(adapter or [_NATIVE / "adapters" / f"{library}.c"])]
    linked = ["-isystem", str(built / "include"), str(built / "library.a")]
    return _executable(library, toolchain, own, linked)


def description(library: str, toolchain: Toolchain) -> str:
    """The compiler and flags, as runs record them."""
    recipe = importlib.import_module(f"cipherclock.build.recipes.{library}")
    return " ".join((toolchain.description, *recipe.flags(toolchain.abi)))


def _library(name: str, toolchain: Toolchain) -> Path:
    source = sources.pinned(name)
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


def _executable(name: str, toolchain: Toolchain, own: list[Path], linked: list[str]) -> Path:
    def make(out: Path, scratch: Path) -> None:
        # Compiled under their bare names, so that no path reaches the executable.
        for path in own:
            shutil.copyfile(path, scratch / path.name)
        units = [path.name for path in own if path.suffix == ".c"]
        command = ["payload-cc", *_OWN_FLAGS, *units, *linked, *toolchain.link_flags]
        tools.run([*command, "-o", str(out / name)], scratch, toolchain.environment(scratch))

    inputs = [*own, linked, _OWN_FLAGS, toolchain.description, toolchain.link_flags]
    return cached(f"{name}-{toolchain.abi}", inputs, make) / name
