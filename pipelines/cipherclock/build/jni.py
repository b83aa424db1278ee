"""The library behind the JNI calls. It links no libc, so one file serves Android and Linux."""

import shutil
from pathlib import Path

from cipherclock.build import sources, toolchain, tools
from cipherclock.build.cache import cached
from cipherclock.build.recipes import libsodium
from cipherclock.common import resources, tar
from cipherclock.common.errors import CipherclockError

LIBRARY = "jni"
FILE_NAME = "libjnicalls.so"
SOURCES = resources.PAYLOAD_SOURCES / "jni"

_TARGETS = {
    "arm64-v8a": ("-target", "aarch64-linux-android", "-mcpu=baseline"),
    "armeabi-v7a": ("-target", "arm-linux-androideabi", "-mcpu=cortex_a9+neon"),
    "x86_64": ("-target", "x86_64-linux-android", "-mcpu=baseline+sse4_2+popcnt+aes+pclmul"),
}
_FLAGS = ("-O2", "-g0", "-fPIC", "-ffreestanding", "-fno-stack-protector", "-fvisibility=hidden")
_OWN_FLAGS = ("-std=c11", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror")
_LINK_FLAGS = (
    *("-shared", "-nostdlib", "-s", "-Wl,-z,defs", "-Wl,--gc-sections"),
    # Android before 6 reads only the older hash table, and 15 can have 16 KiB pages.
    *("-Wl,--hash-style=both", "-Wl,-z,max-page-size=16384", f"-Wl,-soname,{FILE_NAME}"),
)
_CIPHER_UNITS = ("aes.c", "aesni.c", "aesce.c")
# libsodium's AES-256-GCM is one file for each 64-bit ABI.
_GCM_UNITS = {"arm64-v8a": "armcrypto", "x86_64": "aesni"}
_GCM_FLAGS = (
    *("-DINLINE_COPIES", "-DCONFIGURED=1", "-DNATIVE_LITTLE_ENDIAN", "-flax-vector-conversions"),
    *(f"-DHAVE_{name}=1" for name in ("ARMCRYPTO", "TMMINTRIN_H", "WMMINTRIN_H", "INLINE_ASM")),
)
_LIBC_HEADERS = (
    "assert.h",
    "errno.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "sys/auxv.h",
    "sys/types.h",
)


def description(abi: str) -> str:
    compiler = " ".join((toolchain.zig(abi).name, *_TARGETS[abi], *_FLAGS))
    mbedtls, sodium = (sources.pinned(name).version for name in ("mbedtls", "libsodium"))
    return f"{compiler}, with mbedTLS {mbedtls} and libsodium {sodium}"


def library(abi: str, own_folder: Path = SOURCES) -> Path:
    own = sorted(own_folder.glob("*.[ch]"))
    zig, cipher = toolchain.zig(abi), sources.pinned("mbedtls")
    fast = sources.pinned("libsodium")

    def make(out: Path, scratch: Path) -> None:
        tree, env = cipher.unpack(scratch / "source"), zig.environment(scratch)
        tar.unpack(fast.unpack(scratch / "source") / "LATEST.tar.gz", scratch / "source")
        sodium = scratch / "source/libsodium-stable/src/libsodium"
        # Compiled under bare names, so that no path reaches the library.
        for path in (*own, *_jdk_headers(), *(tree / "library" / name for name in _CIPHER_UNITS)):
            shutil.copyfile(path, scratch / path.name)
        for name in _LIBC_HEADERS:
            (scratch / "libc" / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "libc" / name).write_text('#include "freestanding.h"\n', encoding="utf-8")
        compile_one = [
            *(*zig.cc, *_TARGETS[abi], *_FLAGS, "-ffunction-sections", "-I.", "-Ilibc"),
            *("-isystem", str(tree / "include"), "-isystem", str(tree / "library")),
            *("-isystem", str(sodium / "include/sodium"), "-DSODIUM_STATIC"),
            *('-DMBEDTLS_CONFIG_FILE="cipher_config.h"', "-c"),
        ]
        units: dict[str, tuple[str, ...]] = dict.fromkeys(_CIPHER_UNITS, ("-DINLINE_COPIES",))
        units |= {path.name: _OWN_FLAGS for path in own if path.suffix == ".c"}
        if kind := _GCM_UNITS.get(abi):
            unit = f"aead_aes256gcm_{kind}.c"
            shutil.copyfile(sodium / "crypto_aead/aes256gcm" / kind / unit, scratch / unit)
            units[unit] = (*libsodium.flags(abi), *_GCM_FLAGS)
            compile_one.append("-DHAS_GCM")
        for unit, flags in units.items():
            tools.run([*compile_one, *flags, unit, "-o", f"{unit}.o"], scratch, env)
        link = [*zig.cc, *_TARGETS[abi], *_LINK_FLAGS, *(f"{unit}.o" for unit in units)]
        tools.run([*link, "-o", out / FILE_NAME], scratch, env)

    inputs = [
        *own,
        cipher.sha256,
        fast.sha256,
        libsodium.flags(abi),
        _GCM_FLAGS,
        description(abi),
        _LINK_FLAGS,
        _LIBC_HEADERS,
    ]
    return cached(f"jni-calls-{abi}", inputs, make) / FILE_NAME


def apk_entries() -> dict[str, Path]:
    """Where Android looks for it. Each is a few kilobytes, so one APK serves every ABI."""
    return {f"lib/{abi}/{FILE_NAME}": library(abi) for abi in _TARGETS}


def _jdk_headers() -> list[Path]:
    """JNI's function table only grows, so any JDK's header serves every runtime."""
    home = Path(shutil.which("javac") or "javac").resolve().parents[1]
    found = [*home.glob("include/jni.h"), *home.glob("include/*/jni_md.h")]
    if len(found) != 2:
        raise CipherclockError(
            "javac", "its JDK has no include/jni.h", "Install a full JDK, as environment.yml does."
        )
    return found
