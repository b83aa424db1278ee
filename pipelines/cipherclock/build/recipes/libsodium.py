import shutil
from pathlib import Path

from cipherclock.build.toolchain import INSIST_ON_O3, Toolchain
from cipherclock.common import tar

# What its configure script finds on Android and Linux. Running that would take a minute.
_SYSTEM = (
    *("ATOMIC_OPS", "C11_MEMORY_FENCES", "GCC_MEMORY_FENCES", "INLINE_ASM", "WEAK_SYMBOLS"),
    *("GETAUXVAL", "GETPID", "MADVISE", "MLOCK", "MMAP", "MPROTECT", "NANOSLEEP", "PTHREAD"),
    *("POSIX_MEMALIGN", "RAISE", "SYSCONF", "SYS_AUXV_H", "SYS_MMAN_H", "SYS_PARAM_H"),
)
_X86_HEADERS = ("MM", "EMM", "PMM", "TMM", "SMM", "WMM", "AVX", "AVX2", "AVX512F")
# The library asks the CPU before it uses any of these instructions.
_OF_ABI = {
    "arm64-v8a": ("TI_MODE", "ARMCRYPTO"),
    "armeabi-v7a": (),
    "x86_64": (
        *("TI_MODE", "AMD64_ASM", "AVX_ASM", "CPUID", "XGETBV_ASM"),
        *(f"{name}INTRIN_H" for name in _X86_HEADERS),
    ),
}


def flags(abi: str) -> tuple[str, ...]:
    return ("-O3", *INSIST_ON_O3, "-fno-strict-aliasing", "-fno-strict-overflow")


def build(toolchain: Toolchain, tree: Path, out: Path) -> None:
    # A crate holds the source as an archive within its own.
    if (inner := tree / "LATEST.tar.gz").exists():
        tar.unpack(inner, tree)
        tree /= "libsodium-stable"
    root = tree / "src/libsodium"
    shutil.copyfile(tree / "builds/msvc/version.h", root / "include/sodium/version.h")
    options = (
        *flags(toolchain.abi),
        *("-Iinclude/sodium", "-flax-vector-conversions", "-D_GNU_SOURCE", "-DCONFIGURED=1"),
        *("-DNATIVE_LITTLE_ENDIAN", "-DTLS=_Thread_local", "-DASM_HIDE_SYMBOL=.hidden"),
        *(f"-DHAVE_{name}=1" for name in (*_SYSTEM, *_OF_ABI[toolchain.abi])),
    )
    # sandy2x.S includes these.
    parts = ("consts.S", "ladder.S", "fe51_mul.S", "fe51_pack.S")
    sources = {
        str(path.relative_to(root)): options
        for path in root.rglob("*.[cS]")
        if path.name not in parts
    }
    toolchain.archive(sources, root, out / "library.a")
    shutil.copytree(root / "include", out / "include")
