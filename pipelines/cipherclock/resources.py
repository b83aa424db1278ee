"""Where the project's own data files are."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]

PAYLOAD_SOURCES = _ROOT / "device_payloads"
SUITES = _ROOT / "pipelines" / "suites"
PUBLISHED = _ROOT / "data" / "published"
