"""Edits a YAML file and keeps its comments, with the library that DVC reads it with."""

import io
import json
from pathlib import Path
from typing import Any

from cipherclock.common import text
from cipherclock.common.errors import InputError


def _yaml() -> Any:
    # Every stage imports this module, and none edits a file.
    from ruamel.yaml import YAML

    made = YAML()
    made.indent(mapping=2, sequence=4, offset=2)
    made.preserve_quotes, made.width = True, 1000
    return made


def inline(value: Any) -> Any:
    """Plain values, to be written on one line and with every text in quotes."""
    return _yaml().load(json.dumps(value, ensure_ascii=False))


def load(path: Path) -> Any:
    from ruamel.yaml.error import YAMLError

    try:
        return _yaml().load(text.read(path).replace("\r\n", "\n"))
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"not valid YAML: {str(getattr(error, 'problem', error))[:100]}"
        remedy = "Check the indentation (spaces, not tabs), colons, brackets and quotes."
        raise InputError(f"{path}:{mark.line + 1}" if mark else path, cause, remedy) from None


def dump(values: Any) -> str:
    _yaml().dump(values, stream := io.StringIO())
    return stream.getvalue()
