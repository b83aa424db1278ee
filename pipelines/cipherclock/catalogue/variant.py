"""What tells apart series of one algorithm and operation: iterations, storage, kind of file."""

from dataclasses import dataclass

from cipherclock.catalogue.argon2 import Costs
from cipherclock.common import sizes
from cipherclock.common.files import File


@dataclass(frozen=True)
class OwnFile:
    size_bytes: int
    file: File


@dataclass(frozen=True)
class Variant:
    iterations: int = 0
    associated_bytes: int = 0
    rc4_mode: str = "none"
    new_key: bool = False
    storage: str = "internal"
    folder: str = "."
    content: str = "random"
    buffer_bytes: int = 0
    files: tuple[OwnFile, ...] = ()
    strongbox: bool = False
    key_move: str = "none"
    argon2: Costs | None = None

    @property
    def label(self) -> str:
        """Names whatever is unusual, and no path, since runs are published."""
        parts = {
            self.argon2.label if self.argon2 else "": self.argon2,
            f"{self.iterations} iterations": self.iterations,
            f"{sizes.show(self.associated_bytes)} associated": self.associated_bytes,
            self.rc4_mode: self.rc4_mode != "none",
            "new key": self.new_key,
            self.storage: self.storage != "internal",
            self.content: self.content != "random",
            f"{sizes.show(self.buffer_bytes)} buffer": self.buffer_bytes,
            "StrongBox": self.strongbox,
            f"key {self.key_move}": self.key_move != "none",
        }
        return ", ".join(text for text, applies in parts.items() if applies)

    def own_file(self, size_bytes: int) -> File | None:
        return next((each.file for each in self.files if each.size_bytes == size_bytes), None)
