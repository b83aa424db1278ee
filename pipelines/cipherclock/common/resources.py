"""Where the project's own data files are, and the user's folders outside every work tree."""

import os
from pathlib import Path

import platformdirs

# A wheel carries them in this folder, under the paths that they have in the checkout.
_PACKAGED = Path(__file__).resolve().parents[1] / "files"
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).resolve().parents[3]

PAYLOAD_SOURCES = ROOT / "device_payloads"
SUITES = ROOT / "pipelines" / "suites"
PUBLISHED = ROOT / "data" / "published"


def cache() -> Path:
    """Downloads and builds. Safe to delete."""
    chosen = os.environ.get("CIPHERCLOCK_CACHE")
    return (
        Path(chosen).expanduser().resolve()
        if chosen
        else platformdirs.user_cache_path("cipherclock")
    )


def data() -> Path:
    """Measurements and this machine's identity. Not safe to delete."""
    return platformdirs.user_data_path("cipherclock")
