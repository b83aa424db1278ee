"""The flags that a run records are those that the compiler obeyed."""

import importlib
import re
import subprocess

import pytest

from cipherclock import catalogue
from cipherclock.build import native, toolchain
from cipherclock.common.abi import ABIS

NATIVE = [name for name, library in catalogue.LIBRARIES.items() if not library.is_java]


def last_level(command):
    return re.findall(r'[ "](-O\w+)', command)[-1]


@pytest.mark.parametrize("abi", ABIS)
@pytest.mark.parametrize("library", NATIVE)
def test_clang_optimises_at_the_recorded_level(library, abi, tmp_path):
    zig = toolchain.zig(abi)
    recipe = importlib.import_module(f"cipherclock.build.recipes.{library}")
    # OpenSSL's list also has words for its Configure.
    flags = [flag for flag in recipe.flags(abi) if flag.startswith("-")]
    (tmp_path / "empty.c").touch()
    shown = subprocess.run(
        [*zig.cc, *zig.flags, *flags, "-###", "-c", tmp_path / "empty.c"],
        env=zig.environment(tmp_path),
        capture_output=True,
        text=True,
    )
    [command] = [line for line in shown.stderr.splitlines() if '"-cc1"' in line]
    assert last_level(command) == last_level(native.description(library, zig))
