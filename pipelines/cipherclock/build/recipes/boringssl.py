import re
import shutil
from pathlib import Path

from cipherclock.build.toolchain import INSIST_ON_O3, Toolchain

# Certificates, file formats and protocols: they take time to build and no case calls them.
_UNUSED = re.compile(
    r"crypto/(asn1|base64|bio|blake2|cms|conf|hpke|hrss|kyber|pem|pkcs7|pkcs8|pool|siphash"
    r"|spake2plus|trust_token|x509|xwing)/|-(apple|win)\.S"
)
_LEGACY = ("decrepit/blowfish/blowfish.cc", "decrepit/cfb/cfb.cc")


def flags(abi: str) -> tuple[str, ...]:
    return ("-O3", *INSIST_ON_O3, "-DNDEBUG", "-fno-strict-aliasing")


def build(toolchain: Toolchain, tree: Path, out: Path) -> None:
    # Its makers publish these lists for builds that do not use their CMake files.
    listing = (tree / "gen/sources.cmake").read_text("utf-8")
    lists = re.findall(r"set\(\s*(?:BCM|CRYPTO)_SOURCES(?:_ASM)?\s([^)]*)\)", listing)
    names = [name for each in lists for name in each.split() if not _UNUSED.search(name)]
    options = (*flags(toolchain.abi), "-Iinclude", "-DBORINGSSL_IMPLEMENTATION")
    language = ("-std=c++17", "-fno-exceptions", "-fno-rtti")
    sources = {
        name: options if name.endswith(".S") else (*options, *language)
        for name in (*names, *_LEGACY)
    }
    toolchain.archive(sources, tree, out / "library.a")
    shutil.copytree(tree / "include", out / "include")
