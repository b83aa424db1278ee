"""The three styles of figures and LaTeX tables: for a screen, a paper's column, or its page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

Name = Literal["screen", "column", "page"]
FILE = "style.txt"
"""Among the tidy tables, where the notebooks find it."""


class Style(NamedTuple):
    name: Name
    width_inches: float
    panel_columns: int
    panels_per_figure: int
    rows_per_figure: int
    label_characters: int
    """How wide a row's name may be before it takes another line."""

    @property
    def is_paper(self) -> bool:
        return self.name != "screen"

    @property
    def is_narrow(self) -> bool:
        return self.name == "column"


STYLES: dict[str, Style] = {
    "screen": Style("screen", 8.6, 3, 15, 30, 44),
    "column": Style("column", 3.3, 2, 6, 12, 26),
    "page": Style("page", 7.0, 3, 9, 18, 44),
}
_in_use = STYLES["screen"]


def now() -> Style:
    return _in_use


def use(name: str) -> None:
    global _in_use
    if name not in STYLES:
        raise ValueError(f'unknown style "{name}". Choose from {", ".join(STYLES)}.')
    _in_use = STYLES[name]


@contextmanager
def using(name: str) -> Iterator[None]:
    before = now().name
    use(name)
    try:
        yield
    finally:
        use(before)
