"""libsodium has no benchmark of its own, so this is a plain loop over the system's package."""

from pathlib import Path

from benchmarks.upstream.comparison import Comparison
from cipherclock.build import tools
from cipherclock.build.cache import cached

_LOOP = Path(__file__).with_name("sodium_loop.c")
_CASES = (
    ("aes-256-gcm", "encrypt", 16384),
    ("xchacha20-poly1305", "encrypt", 64),
    ("xchacha20-poly1305", "encrypt", 16384),
    ("sha-256", "hash", 1024),
    ("x25519", "agree", 0),
    ("ed25519", "sign", 128),
)


def comparisons() -> list[Comparison]:
    def make(out: Path, scratch: Path) -> None:
        tools.run(["cc", "-O2", _LOOP, "-lsodium", "-o", out / "loop"], scratch)

    loop = cached("upstream-libsodium", [_LOOP], make) / "loop"
    return [
        Comparison(
            name,
            operation,
            size_bytes,
            [loop, name, str(size_bytes)],
            r"([\d.]+) ns",
            float,
            "a plain loop",
            least_ratio=0.95,
        )
        for name, operation, size_bytes in _CASES
    ]
