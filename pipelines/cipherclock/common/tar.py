"""Unpacks a tar archive, and lets none of its entries leave the folder."""

import sys
from pathlib import Path

# Debian 12 has 3.11.2, whose tarfile cannot filter.
if sys.version_info < (3, 11, 4):
    from backports import tarfile
else:
    import tarfile

DAMAGED = (tarfile.TarError, EOFError)


def unpack(archive: Path, into: Path) -> None:
    with tarfile.open(archive) as opened:
        opened.extractall(into, filter="data")
