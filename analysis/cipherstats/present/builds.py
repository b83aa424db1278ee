"""What a reviewer must know of cipherclock's builds, from what the runs recorded of them."""

import re

import pandas as pd

from cipherstats.present.wording import joined

_OUR_ALLOCATOR = "cipherclock's allocator"
_COMPILER = re.compile(r"zig cc [\d.]+")
_X86, _ARM64, _ARM32 = "target[ =]x86_64", "target[ =]aarch64", "target[ =](?:arm|thumb)"
# The library, a pattern that its column `build` has, and the change. docs/libraries.md says why.
CHANGES = (
    ("cryptopp", _X86, "sends single SPECK128 blocks to its vector code"),
    ("cryptopp", _X86, "takes a multiplication's factor straight from memory"),
    ("cryptopp", "-android", "asks the kernel for the CPU's features"),
    ("openssl", _X86, "has its AVX-512 code for ChaCha20-Poly1305 under clang too"),
    ("openssl", f"{_ARM64}|{_ARM32}", "asks the kernel for the CPU's features"),
    ("wolfcrypt", _ARM64, "declares the RDM extension in ML-KEM's assembly"),
    ("wolfcrypt", _ARM32, "has some NEON instructions respelt for clang"),
    ("wolfcrypt", _ARM32, "aligns ML-KEM's stack buffers"),
)


def sentences(cases: pd.DataFrame) -> list[str]:
    """Of measured cases' `library` and `build`: the C library, the allocator, changed sources."""
    built = cases[["library", "build"]].dropna().astype("str").drop_duplicates()
    is_static = built["build"].str.contains("-musl")
    has_ours = built["build"].str.contains(_OUR_ALLOCATOR)
    said = []
    if is_static.any():
        compilers = sorted({*_COMPILER.findall(" ".join(built.loc[is_static, "build"]))})
        said.append(
            f"We built {_named(built[is_static])} with {joined(compilers) or 'zig'}, and linked "
            "statically against musl in place of the system's C library."
        )
    if has_ours.any():
        said.append(
            "These programs have cipherclock's own memset, memcpy and allocator. Unlike Android's "
            "hardened allocator it takes no locks and makes no checks, which favours code that "
            "allocates."
        )
    # Only 0.1.0 linked statically without that allocator.
    if (is_static & ~has_ours).any():
        said.append(
            f"Builds of {_named(built[is_static & ~has_ours])} by cipherclock 0.1.0 have zig's "
            "allocator instead, and the changes to their sources that its manual lists."
        )
    return [*said, *_of_changes(built[has_ours | ~is_static])]


def _named(built: pd.DataFrame) -> str:
    return joined(sorted(built["library"].unique()))


def _of_changes(built: pd.DataFrame) -> list[str]:
    found: dict[str, list[str]] = {}
    for library, pattern, change in CHANGES:
        # Another version of a library is built by the same recipe.
        is_its = (built["library"] == library) | built["build"].str.contains(f"another {library}")
        if names := _named(built[is_its & built["build"].str.contains(pattern)]):
            found.setdefault(names, []).append(change)
    parts = [f"{names} {joined(changes)}" for names, changes in found.items()]
    return [f"We changed the sources so that {'; '.join(parts)}."] * bool(parts)
