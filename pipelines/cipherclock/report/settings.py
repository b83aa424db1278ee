"""The part `report` of params.yaml."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator

from cipherclock.common.yaml_file import Settings, Several

# cipherstats.paper has their measures. Importing it would load pandas.
Style = Literal["screen", "column", "page"]


def _is_notebook(name: str) -> str:
    known = sorted(path.stem for path in Path("notebooks").glob("*.py"))
    if name not in known:
        names = ", ".join(known) or "none"
        raise ValueError(f'there is no notebook "{name}". This study has: {names}.')
    return name


class ReportParams(Settings):
    style: Style = "screen"
    sections: Several[Annotated[str, AfterValidator(_is_notebook)]] = []
