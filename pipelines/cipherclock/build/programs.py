"""Builds the files of one program: the runner, or a library for one route."""

from pathlib import Path

from cipherclock.build import java, native, toolchain

RUNNER = "runner"


def build(abi: str, library: str, route: str) -> tuple[dict[str, Path], str]:
    """The files under their names in a payload, and the compiler with its flags."""
    if route == "native":
        compiler = toolchain.zig(abi)
        if library == RUNNER:
            return {f"{abi}/{RUNNER}": native.runner(compiler)}, compiler.description
        return {f"{abi}/{library}": native.harness(library, compiler)}, native.description(
            library, compiler
        )
    jars = {f"jvm/{library}-harness.jar": java.harness(library)}
    jars |= {f"jvm/{library}.jar": jar for jar in java.dependencies(library)}
    return jars, java.description()
