import re
import shutil
from pathlib import Path

from cipherclock.build.toolchain import Toolchain
from cipherclock.common import resources

_SETTINGS = resources.PAYLOAD_SOURCES / "native/config/wolfcrypt.h"
_PORTABLE = (
    *("aes", "arc4", "asn", "chacha", "chacha20_poly1305", "coding", "cpuid", "des3", "dh", "dsa"),
    *("ecc", "error", "hash", "hmac", "logging", "md4", "md5", "memory", "poly1305", "pwdbased"),
    *("random", "rsa", "sha", "sha256", "sha512", "sp_int", "wc_encrypt", "wc_port", "wolfmath"),
    *("ascon", "curve25519", "ed25519", "fe_operations", "ge_operations", "sha3", "wc_mldsa"),
    *("wc_mlkem", "wc_mlkem_poly", "wc_slhdsa", "argon2", "blake2b", "kdf"),
)
_ARM = ("aes", "chacha", "poly1305", "sha256", "sha512", "sha3", "mlkem")
_TUNED = {
    "arm64-v8a": (
        "sp_arm64.c",
        "port/arm/armv8-curve25519.S",
        *(f"port/arm/armv8-{name}-asm.S" for name in _ARM),
    ),
    "armeabi-v7a": (
        "sp_arm32.c",
        "port/arm/armv8-32-curve25519_c.c",
        *(f"port/arm/armv8-32-{name}-asm_c.c" for name in _ARM),
    ),
    "x86_64": (
        *("aes_asm.S", "aes_gcm_asm.S", "aes_x86_64_asm.S", "chacha_asm.S", "poly1305_asm.S"),
        *("sha256_asm.S", "sha512_asm.S", "sp_x86_64.c", "sp_x86_64_asm.S"),
        *("fe_x25519_asm.S", "sha3_asm.S", "wc_mldsa_asm.S", "wc_mlkem_asm.S"),
    ),
}
_ABI_FLAGS = {
    "arm64-v8a": (),
    "armeabi-v7a": ("-marm", "-fomit-frame-pointer"),
    "x86_64": ("-maes",),
}
# Only the assembly may use these instructions; the library asks the CPU before it calls them.
_ASSEMBLY_FLAGS = {
    "arm64-v8a": (r".*\.S", "-mcpu=generic+aes+sha2+sha3"),
    "armeabi-v7a": (r".*-(aes|sha256)-asm_c\.c", "-mcpu=cortex_a53+aes+sha2"),
}


def flags(abi: str) -> tuple[str, ...]:
    return ("-O2", "-DWOLFSSL_USER_SETTINGS", *_ABI_FLAGS[abi])


def build(toolchain: Toolchain, tree: Path, out: Path) -> None:
    shutil.copytree(tree / "wolfssl", out / "include/wolfssl")
    for folder in (tree, out / "include"):
        shutil.copyfile(_SETTINGS, folder / "user_settings.h")
    for name in ("poly1305", "sha3"):
        _respell_for_clang(tree / f"wolfcrypt/src/port/arm/armv8-32-{name}-asm_c.c")
    if toolchain.abi == "armeabi-v7a":
        _align_noise(tree / "wolfcrypt/src/wc_mlkem_poly.c")
    if toolchain.abi == "arm64-v8a":
        _allow_rdm(tree / "wolfcrypt/src/port/arm/armv8-mlkem-asm.S")
    options = (*flags(toolchain.abi), "-I.")
    assembly, *extensions = _ASSEMBLY_FLAGS.get(toolchain.abi, ("",))
    sources = {
        f"wolfcrypt/src/{name}": (
            (*options, *extensions) if re.fullmatch(assembly, name) else options
        )
        for name in (*(f"{name}.c" for name in _PORTABLE), *_TUNED[toolchain.abi])
    }
    toolchain.archive(sources, tree, out / "library.a")


def _respell_for_clang(source: Path) -> None:
    """GNU as accepts shorthand for some NEON instructions, which clang wants spelt out."""
    code = source.read_text("utf-8")
    code = re.sub(r"vand\.i32(\s+)([dq]\d+), \2, #0x3ffffff\b", r"vbic.i32\1\2, #0xfc000000", code)
    code = re.sub(r"vorr\.i32(\s+)([dq]\d+), \2, #", r"vorr.i32\1\2, #", code)
    source.write_text(code.replace("vldr.8", "vldr"), "utf-8")


def _allow_rdm(source: Path) -> None:
    """It declares every extension that it uses but this one, for SQRDMLSH."""
    source.write_text(f".arch_extension rdm\n{source.read_text('utf-8')}", "utf-8")


def _align_noise(source: Path) -> None:
    """ML-KEM's assembly reads these arrays with LDM, which faults unless they are aligned."""
    source.write_text(
        source.read_text("utf-8").replace(" byte rand[", " ALIGN8 byte rand["), "utf-8"
    )
