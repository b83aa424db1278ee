"""Builds the files of one program: the runner, or a library for one route."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cipherclock.build import android, java, jni, native, on_device, toolchain, tools
from cipherclock.build.own import java as own_java
from cipherclock.build.own import native as own_native
from cipherclock.build.own.library import OwnLibrary
from cipherclock.build.toolchain import Compiler
from cipherclock.common.errors import InputError
from cipherclock.raw.schema import Route
from cipherclock.targets.base import Target

RUNNER = "runner"

Built = tuple[dict[str, Path], str]
"""The files under their names in a payload, and the compiler with its flags."""


@dataclass(frozen=True)
class Builder:
    compiler: Compiler = "zig"
    device: tuple[Target, str] | None = None
    """Where the compiler `termux` works: a target, and our folder on it."""

    def build(self, abi: str, library: str, route: Route) -> Built:
        if route == Route.NATIVE:
            executable, description = self._native(abi, library)
            return {f"{abi}/{library}": executable}, description
        built, description = self._java(library, route)
        if library == jni.LIBRARY:
            description += f"; {jni.description(abi)}"
            # An APK has it inside.
            if route != Route.APK:
                built[f"{abi}/{jni.FILE_NAME}"] = jni.library(abi)
        return built, description

    def build_own(self, abi: str, name: str, library: OwnLibrary, route: Route) -> Built:
        place = f"own_libraries.{name}"
        if route != Route.NATIVE:
            jars, natives = own_java.files(name, library, route, abi)
            only_for = abi if library.is_per_abi else ""
            try:
                built, description = self._java(name, route, jars, only_for, natives)
            except tools.Failed as failure:
                raise failure.blaming(place, "it cannot be packed for Android") from None
        elif self.compiler == "termux":
            cause = "the compiler termux builds only against Termux's packages"
            raise InputError(place, cause, "Choose the compiler zig or ndk.")
        else:
            executable, description = own_native.harness(name, library, self.toolchain_of(abi))
            built = {f"{abi}/{name}": executable}
        return built, f"{description}; {library.description}"

    def _java(
        self,
        library: str,
        route: Route,
        own_jars: Sequence[Path] = (),
        abi: str = "",
        natives: Mapping[str, Path] = {},
    ) -> Built:
        """With an `abi`, the program is for that one alone, and `natives` are its libraries."""
        if route == Route.JVM:
            jars = own_jars or [java.harness(library), *java.dependencies(library)]
            return _numbered(route, library, jars), java.description()
        built, folder = {"android/android.sh": android.SCRIPT}, abi or "android"
        if route == Route.APP_PROCESS:
            built |= _numbered(folder, library, android.dex_jars(library, own_jars))
            if natives:
                built[f"{folder}/{library}-natives.tar"] = android.natives_tar(natives)
        elif android.can_build_apk():
            # The file's name gives the app's, which can have no hyphen.
            app = library.replace("-", "_")
            inside = {f"lib/{abi}/{name}": path for name, path in natives.items()}
            built[f"{folder}/{app}.apk"] = android.apk(app, own_jars, inside)
        return built, android.description()

    def toolchain_of(self, abi: str) -> toolchain.Toolchain:
        return toolchain.ndk(abi) if self.compiler == "ndk" else toolchain.zig(abi)

    def _native(self, abi: str, library: str) -> tuple[Path, str]:
        if self.compiler == "termux":
            assert self.device, "only a device can compile for itself"
            return on_device.build(library, *self.device)
        chosen = self.toolchain_of(abi)
        if library == RUNNER:
            return native.runner(chosen), chosen.description
        return native.harness(library, chosen), native.description(library, chosen)


def start_command(route: Route, paths: list[str], jvm_options: tuple[str, ...] = ()) -> list[str]:
    """The command that starts, over this route, a program whose files are at `paths`."""
    if route == Route.NATIVE:
        return paths
    if route == Route.JVM:
        native = [f"-Dcipherclock.jni={path}" for path in paths if path.endswith(".so")]
        jars = ":".join(path for path in paths if not path.endswith(".so"))
        return ["java", "-XX:-UsePerfData", *jvm_options, *native, "-cp", jars, "cipherclock.Main"]
    script, *files = paths
    return ["sh", script, route, *files]


def _numbered(folder: str, library: str, jars: Sequence[Path]) -> dict[str, Path]:
    return {f"{folder}/{library}-{number or 'harness'}.jar": jar for number, jar in enumerate(jars)}
