"""The part `report` of params.yaml, and the notebooks that it may choose from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator

from cipherclock.common import resources
from cipherclock.common.yaml_file import Settings, Several

# cipherstats.present.styles has their measures. Importing it would load pandas.
Style = Literal["screen", "column", "page"]

OWN_NOTEBOOKS = Path("notebooks")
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


def _is_notebook(name: str) -> str:
    if name not in (known := scripts(Path())):
        raise ValueError(f'there is no notebook "{name}". Choose from {", ".join(sorted(known))}.')
    return name


class ReportParams(Settings):
    style: Style = "screen"
    sections: Several[Annotated[str, AfterValidator(_is_notebook)]] = []
