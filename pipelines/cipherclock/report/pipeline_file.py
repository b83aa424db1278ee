"""Which notebooks a study's dvc.yaml runs, so that nobody must name one twice."""

import re
from pathlib import Path

import yaml

from cipherclock.common import text
from cipherclock.common.errors import InputError

_COMMAND = re.compile(r"\bstage notebook\s+(\S+)")


def notebooks(study: Path) -> list[str]:
    """In the file's order."""
    path = study / "dvc.yaml"
    if not path.exists():
        return []
    names: list[str] = []
    try:
        for entry in yaml.safe_load(text.read(path))["stages"].values():
            for name in _COMMAND.findall(str(entry.get("do", entry).get("cmd"))):
                names += map(str, _listed(entry.get("foreach"))) if "${" in name else [name]
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        remedy = "`dvc status` says what is wrong with it."
        raise InputError(path, "its stages cannot be read", remedy) from None
    return names


def _listed(items: object) -> list[object]:
    """A list that DVC takes from elsewhere must be named in the report's command."""
    return items if isinstance(items, list) else []
