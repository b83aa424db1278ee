import shutil
from pathlib import Path

from cipherclock.build.toolchain import Toolchain

# The default configuration has the assembly, AES-NI and Armv8 AES; SHA instructions are opt-in.
_ABI_FLAGS = {
    "arm64-v8a": (
        "-DMBEDTLS_SHA256_USE_ARMV8_A_CRYPTO_IF_PRESENT",
        "-DMBEDTLS_SHA512_USE_A64_CRYPTO_IF_PRESENT",
    ),
    "armeabi-v7a": (),
    # These select the intrinsics, which its makers prefer. CPUID still decides at run time.
    "x86_64": ("-maes", "-mpclmul"),
}
_TLS_AND_CERTIFICATES = ("ssl_", "x509", "mps_", "net_", "pkcs7", "debug")


def flags(abi: str) -> tuple[str, ...]:
    return ("-O2", *_ABI_FLAGS[abi])


def build(toolchain: Toolchain, tree: Path, out: Path) -> None:
    options = (*flags(toolchain.abi), "-Iinclude", "-Ilibrary")
    sources = {
        f"library/{path.name}": options
        for path in (tree / "library").glob("*.c")
        if not path.name.startswith(_TLS_AND_CERTIFICATES)
    }
    toolchain.archive(sources, tree, out / "library.a")
    shutil.copytree(tree / "include", out / "include")
