"""Ways to reach a device. All run the same runner and payload."""

from collections.abc import Sequence

from cipherclock.targets.base import Target
from cipherclock.targets.host import Host


def check(name: str) -> str:
    if name.lower() != "host":
        raise ValueError(f'unknown target "{name}". Write host.')
    return name.lower()


def find(names: Sequence[str]) -> list[Target]:
    return [Host() for _ in set(names)]
