"""The compiler for one ABI: zig by default, or the Android NDK."""

import dataclasses
import os
import shlex
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import metadata, util
from pathlib import Path
from typing import Literal

from cipherclock.build import tools
from cipherclock.common import resources
from cipherclock.common.errors import InputError

# Android 15 can run with 16 KiB pages, and then refuses anything aligned to less.
_LINK_FLAGS = ("-pie", "-s", "-Wl,--gc-sections", "-Wl,-z,max-page-size=16384")
COMPILE_FLAGS = ("-g0", "-fPIE", "-ffunction-sections", "-fdata-sections")
# zig turns -O3 into -O2, but passes on what is addressed to the clang within it.
INSIST_ON_O3 = ("-Xclang", "-O3")

# Each is the least that Android's ABI guarantees. Libraries find the rest at run time.
_CPU_FLAGS = {
    "arm64-v8a": ("-mcpu=baseline",),
    "armeabi-v7a": ("-mcpu=cortex_a9+neon",),
    # Not x86_64_v2, for which zig rotates with SHLD: that halves the speed of SHA-2 in C on AMD.
    # zig alone keeps a frame pointer in every function, at the cost of a scarce register.
    "x86_64": ("-fomit-frame-pointer", "-mcpu=baseline+sse4_2+popcnt"),
}
_ZIG_TARGETS = {
    "arm64-v8a": "aarch64-linux-musl",
    "armeabi-v7a": "arm-linux-musleabihf",
    "x86_64": "x86_64-linux-musl",
}
Compiler = Literal["zig", "ndk", "termux"]
"""With `termux`, the phone compiles for itself: see on_device.py."""

# The first version whose C library has all that the runner calls.
_NDK_API_LEVEL = 24
_NDK_TARGETS = {
    "arm64-v8a": "aarch64-linux-android",
    "armeabi-v7a": "armv7a-linux-androideabi",
    "x86_64": "x86_64-linux-android",
}


@dataclass(frozen=True)
class Toolchain:
    abi: str
    name: str
    cc: tuple[str, ...]
    cxx: tuple[str, ...]
    ar: tuple[str, ...]
    flags: tuple[str, ...]
    link_flags: tuple[str, ...]

    @property
    def description(self) -> str:
        """All that decides the product's bytes, and no path."""
        return " ".join((self.name, *self.flags))

    def environment(self, scratch: Path) -> dict[str, str]:
        """Puts `payload-cc`, `payload-c++` and `payload-ar` on PATH.

        Build systems embed the compiler's command in the library, so it must hold no path.
        """
        wrappers = scratch / "bin"
        wrappers.mkdir(exist_ok=True)
        compilers = {"cc": (*self.cc, *self.flags), "c++": (*self.cxx, *self.flags)}
        for name, command in {**compilers, "ar": self.ar}.items():
            wrapper = wrappers / f"payload-{name}"
            wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', encoding="utf-8")
            wrapper.chmod(0o755)
        return {
            "PATH": f"{wrappers}{os.pathsep}{os.environ.get('PATH', '')}",
            # zig builds its libc once per target, which takes a minute or two.
            "ZIG_GLOBAL_CACHE_DIR": str(resources.cache() / "zig"),
            "ZIG_LOCAL_CACHE_DIR": str(scratch / "zig"),
        }

    def archive(self, sources: Mapping[str, Sequence[str]], tree: Path, out: Path) -> None:
        """Compile each source, a path within `tree`, with its flags into one static library."""
        env = self.environment(tree)

        def compile_one(source: str) -> str:
            compiler = "payload-c++" if source.endswith((".cc", ".cpp")) else "payload-cc"
            tools.run([compiler, *sources[source], "-c", source, "-o", f"{source}.o"], tree, env)
            return f"{source}.o"

        with ThreadPoolExecutor(tools.JOBS) as pool:
            objects = list(pool.map(compile_one, sorted(sources)))
        tools.run(["payload-ar", "rcsD", out, *objects], tree, env)


def zig_folder() -> Path:
    package = util.find_spec("ziglang")
    assert package and package.origin, "ziglang is a dependency"
    return Path(package.origin).parent


def zig(abi: str) -> Toolchain:
    program = str(zig_folder() / "zig")
    return Toolchain(
        abi,
        f"zig cc {metadata.version('ziglang')}",
        cc=(program, "cc"),
        cxx=(program, "c++"),
        ar=(program, "ar"),
        flags=("-target", _ZIG_TARGETS[abi], *_CPU_FLAGS[abi], *COMPILE_FLAGS),
        link_flags=("-static", *_LINK_FLAGS),
    )


def ndk(abi: str) -> Toolchain:
    """The NDK's clang, which links against the phone's own C library as an app's code does."""
    home = os.environ.get("ANDROID_NDK_HOME") or os.environ.get("ANDROID_NDK_ROOT")
    found = sorted(Path(home).glob("toolchains/llvm/prebuilt/*/bin/clang")) if home else []
    if not found:
        cause = f"there is no NDK in {home}" if home else "ANDROID_NDK_HOME is not set"
        remedy = "Set it to the folder that holds toolchains/llvm, or choose the compiler zig."
        raise InputError("the compiler ndk", cause, remedy)
    clang = found[0]
    version = tools.run([clang, "-dumpversion"], Path.cwd()).strip()
    usual = zig(abi)
    return dataclasses.replace(
        usual,
        name=f"NDK clang {version}",
        cc=(str(clang),),
        cxx=(str(clang.with_name("clang++")),),
        ar=(str(clang.with_name("llvm-ar")),),
        flags=(f"--target={_NDK_TARGETS[abi]}{_NDK_API_LEVEL}", *COMPILE_FLAGS),
        link_flags=(
            *(flag for flag in usual.link_flags if flag != "-static"),
            "-lm",
            "-static-libstdc++",
            "-Wno-unused-command-line-argument",
        ),
    )
