import shutil
from pathlib import Path

from cipherclock.build.toolchain import INSIST_ON_O3, Toolchain

_PORTABLE = (
    *("cryptlib", "cpu", "integer", "algebra", "algparam", "allocate", "arc4", "asn", "authenc"),
    *("basecode", "bfinit", "blowfish", "chacha", "chachapoly", "des", "dessp", "dll", "donna_32"),
    *("donna_64", "dsa", "ec2n", "eccrypto", "ecp", "emsa2", "filters", "fips140", "gcm", "gf2n"),
    *("gfpcrypt", "hex", "hmac", "hrtimer", "iterhash", "keccak_core", "lea", "md5", "misc"),
    *("modes", "mqueue", "nbtheory", "oaep", "osrng", "pkcspad", "poly1305", "primetab", "pssr"),
    *("pubkey", "queue", "randpool", "rc6", "rdtables", "rijndael", "rng", "rsa", "sha", "sha3"),
    *("speck", "strciphr", "tftables", "twofish", "xed25519"),
)
_VECTOR = (
    *("chacha", "crc", "gcm", "gf2n", "keccak", "lea", "neon", "rijndael", "sha", "speck128"),
    "sse",
)
# Only these files may use the instructions; the library asks the CPU before it calls them.
_FILE_FLAGS: dict[str, dict[str, tuple[str, ...]]] = {
    "arm64-v8a": {
        f"{name}_simd": ("-mcpu=generic+aes+crc+sha2",)
        for name in ("crc", "gcm", "gf2n", "rijndael", "sha")
    },
    "armeabi-v7a": {},
    "x86_64": {
        "chacha_avx": ("-mavx2",),
        "donna_sse": (),
        "gcm_simd": ("-mpclmul",),
        "gf2n_simd": ("-mpclmul",),
        "rijndael_simd": ("-maes",),
        "sha_simd": ("-msha",),
    },
}


def flags(abi: str) -> tuple[str, ...]:
    # Without the last one it does not find PMULL on musl, and says nothing.
    return ("-O3", *INSIST_ON_O3, "-DNDEBUG", "-DCRYPTOPP_GETAUXV_AVAILABLE=1")


def build(toolchain: Toolchain, tree: Path, out: Path) -> None:
    ask_as_on_linux(tree / "cpu.cpp")
    if toolchain.abi == "x86_64":
        _mend_speck(tree / "speck.cpp")
        _respell_for_clang(tree / "integer.cpp")
    special = _FILE_FLAGS[toolchain.abi]
    options = (*flags(toolchain.abi), "-std=c++17", "-w")
    sources: dict[str, tuple[str, ...]] = {
        f"{name}.cpp": (*options, *special.get(name, ()))
        for name in (*_PORTABLE, *(f"{name}_simd" for name in _VECTOR), *special)
    }
    if toolchain.abi == "armeabi-v7a":
        sources |= {f"sha{bits}_armv4.S": ("-marm",) for bits in (1, 256, 512)}
    toolchain.archive(sources, tree, out / "library.a")
    (out / "include/cryptopp").mkdir(parents=True)
    for header in tree.glob("*.h"):
        shutil.copyfile(header, out / "include/cryptopp" / header.name)


def ask_as_on_linux(source: Path) -> None:
    """For Android it wants the NDK's `cpufeatures`, which only wraps the same `getauxval`."""
    source.write_text(source.read_text("utf-8").replace("defined(__ANDROID__)", "0"), "utf-8")


def _respell_for_clang(source: Path) -> None:
    """Where a factor may be anywhere, gcc multiplies it in place; clang copies it to the stack."""
    source.write_text(source.read_text("utf-8").replace('"g"(b)', '"m"(b)'), "utf-8")


def _mend_speck(source: Path) -> None:
    """With SSSE3 it doubles its round keys, which its single-block code then misreads.

    That spoils GCM's hash key and so every tag. The vector code takes single blocks too.
    """
    code = source.read_text("utf-8")
    start = code.index("{", code.index("SPECK128::Enc::ProcessAndXorBlock")) + 1
    detour = (
        "if (HasSSSE3()) { AdvancedProcessBlocks(inBlock, xorBlock, outBlock, 16, 0); return; }"
    )
    source.write_text(code[:start] + detour + code[start:], "utf-8")
