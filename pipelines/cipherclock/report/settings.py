"""The part `report` of params.yaml, and the notebooks that it may choose from."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator

from cipherclock.common import resources, text
from cipherclock.common.yaml_file import Settings, Several

# cipherstats.present.styles has their measures. Importing it would load pandas.
Style = Literal["screen", "column", "page"]

OWN_NOTEBOOKS = Path("notebooks")
SHARED = OWN_NOTEBOOKS / "shared"
"""Files that the notebooks read, and that the dataset holds as they are."""
# A dataset holds what these name, so a sentence or another package's module must not count.
_IMPORTS = re.compile(
    r"(?m)^[ \t]*(?:(?:from|import) notebooks\b(?: import \([^)]*)?.*|[# ]*%run\b.*"
    r"|from \w+(?= import)|import [\w, ]+(?![\w.]))"
)
BUILT_IN = {
    name: resources.ROOT / "notebooks" / f"{name}.py"
    for name in (
        *("overview", "throughput", "time_against_size", "jni", "heat", "campaigns"),
        *("time_of_day", "energy", "app_costs", "audit", "by_hand", "validation"),
        *("perez2018", "salkanovic2021", "saraiva2019", "ometov2021", "oulehla"),
    )
}


def scripts(study: Path, sections: Sequence[str] = ()) -> dict[str, Path]:
    """The notebooks to run, in the report's order. A study's own replaces one of its name."""
    own = sorted((study / OWN_NOTEBOOKS).glob("[!.]*.py"))
    every = BUILT_IN | {path.stem: path for path in own}
    return {name: every[name] for name in sections or every}


def is_built_in(script: Path) -> bool:
    return script.resolve() == BUILT_IN.get(script.stem)


def with_imported(script: Path) -> list[Path]:
    """The script, and those beside it that it or one of them may import."""
    found = [script]
    for each in found:
        lines = _IMPORTS.findall(text.read(each))
        words = set(re.findall(r"\w+", " ".join(lines)))
        found += [
            p for p in sorted(script.parent.glob("*.py")) if p.stem in words and p not in found
        ]
    return found


def shared_files(study: Path) -> list[Path]:
    """Without hidden files and Python's caches."""
    found = (path for path in sorted((study / SHARED).rglob("*")) if path.is_file())
    litter = (".", "__pycache__")
    return [p for p in found if not any(n.startswith(litter) for n in p.relative_to(study).parts)]


def _is_notebook(name: str) -> str:
    if name not in (known := scripts(Path())):
        raise ValueError(f'there is no notebook "{name}". Choose from {", ".join(sorted(known))}.')
    return name


class ReportParams(Settings):
    style: Style = "screen"
    sections: Several[Annotated[str, AfterValidator(_is_notebook)]] = []
