"""Argon2's costs: their name in a variant, and the least that is published as enough."""

import re
from typing import NamedTuple, Self

from cipherclock.common import sizes

# The equivalent minima of OWASP's Password Storage Cheat Sheet, as memory in MiB by passes.
_LEAST_MIB = {1: 46, 2: 19, 3: 12, 4: 9, 5: 7}
_LABEL = re.compile(r"\bm=(\d{1,9}) ?([KMG]i?B)?[ ,]+t=(\d{1,9})(?:[ ,]+p=(\d{1,9}))?", re.I)


class Costs(NamedTuple):
    memory_kib: int
    passes: int
    lanes: int = 1

    @property
    def label(self) -> str:
        """With the letters of RFC 9106."""
        mib, rest = divmod(self.memory_kib, 1024)
        memory = f"{self.memory_kib}KiB" if rest else f"{mib}MiB"
        return f"m={memory} t={self.passes}" + f" p={self.lanes}" * (self.lanes > 1)

    @classmethod
    def named_in(cls, variant: str) -> Self | None:
        """Memory with no unit is in KiB, as in a stored hash."""
        if not (found := _LABEL.search(variant)):
            return None
        memory_kib = sizes.parse(found[1] + (found[2] or "KiB")) // 1024
        return cls(memory_kib, int(found[3]), int(found[4] or 1))

    @property
    def strength(self) -> tuple[int, int]:
        """Sorts by the memory that is filled in all, and then by that which is held at once."""
        return self.memory_kib * self.passes, self.memory_kib

    @property
    def meets_the_minimum(self) -> bool:
        return any(
            self.passes >= passes and self.memory_kib >= 1024 * mib
            for passes, mib in _LEAST_MIB.items()
        )
