import shutil
from pathlib import Path

from cipherclock.build import tools
from cipherclock.build.toolchain import INSIST_ON_O3, Toolchain

_STATIC = ("no-shared", "no-module", "no-dso", "no-engine", "no-autoload-config")
# Protocols and file formats: they take time to build and no case calls them.
_UNUSED = (
    *("no-tests", "no-docs", "no-apps", "no-async", "no-cmp", "no-cms", "no-comp", "no-ct"),
    *("no-ocsp", "no-quic", "no-rfc3779", "no-sock", "no-srp", "no-ts", "no-ui-console"),
)
# As on Android. Under musl it would probe by SIGILL, and never learn the core's model.
_ASK_THE_KERNEL = "#include <sys/auxv.h>\n#define OSSL_IMPLEMENT_GETAUXVAL\n"
_LEVEL_FOR_CLANG = "$avx = ($2>=3.0) + ($2>3.0);"
_TARGETS = {
    "arm64-v8a": ("linux-aarch64", "enable-ec_nistp_64_gcc_128"),
    "armeabi-v7a": ("linux-armv4", "-D__ARM_MAX_ARCH__=8"),
    "x86_64": ("linux-x86_64", "enable-ec_nistp_64_gcc_128"),
}


def configuration(abi: str) -> tuple[str, ...]:
    """For any compiler."""
    return (*_TARGETS[abi], "enable-legacy", "-O3")


def flags(abi: str) -> tuple[str, ...]:
    return (*configuration(abi), *INSIST_ON_O3)


def build(toolchain: Toolchain, tree: Path, out: Path) -> None:
    asks = tree / "crypto/armcap.c"
    asks.write_text(_ASK_THE_KERNEL + asks.read_text("utf-8"), "utf-8")
    # Its scripts offer AVX-512 only to GNU's assembler, and without it ChaCha20-Poly1305 has half
    # the rate. This is the most that each of them offers.
    for name, level in (("chacha", 3), ("poly1305", 4)):
        script = tree / f"crypto/{name}/asm/{name}-x86_64.pl"
        script.write_text(
            script.read_text("utf-8").replace(_LEVEL_FOR_CLANG, f"$avx = {level};"), "utf-8"
        )
    env = toolchain.environment(tree)
    programs = ("CC=payload-cc", "AR=payload-ar", "RANLIB=payload-ar s")
    options = (*flags(toolchain.abi), *_STATIC, *_UNUSED, *programs)
    tools.run(["perl", "Configure", *options], tree, env)
    for target in ("build_generated", "libcrypto.a"):
        tools.run(["make", "--silent", f"-j{tools.JOBS}", target], tree, env)
    shutil.copytree(tree / "include/openssl", out / "include/openssl")
    shutil.copyfile(tree / "libcrypto.a", out / "library.a")
