"""The three styles of figures and LaTeX tables: for a screen, a paper's column, or its page."""

from typing import NamedTuple

from cipherstats.core import labels, names

FILE = "style.txt"
"""Among the tidy tables, where the notebooks find it."""
MOST_DEVICES = 20


class Style(NamedTuple):
    name: str
    width_inches: float
    panel_columns: int = 3
    panels_per_figure: int = 15
    panel_inches: float = 1.95
    """The height of a row of panels."""
    rows_per_figure: int = 30
    label_characters: int = 44
    """How wide a row's name may be before it takes another line."""
    line_characters: int = 90
    """How many fit across a figure."""
    legend_characters_per_inch: int = 14
    most_ticks: int = 8
    most_size_ticks: int = 5
    size_tick_characters: int = 26
    """So many labels fit under a panel only if together they are this short."""
    devices_in_full: int = 4
    """Up to so many devices, each gets the figures that it would get alone."""

    @property
    def is_paper(self) -> bool:
        return self.name != "screen"

    @property
    def is_narrow(self) -> bool:
        return self.width_inches < 4

    def spelt(self, text: str) -> str:
        """A paper has AES-128-GCM where a screen has the name that one types."""
        return names.written(text) if self.is_paper else text

    def plain(self, text: str, most_characters: int = 60) -> str:
        """A name that matplotlib will not read as mathematics, cut to fit."""
        text = self.spelt(text)
        if len(text) > most_characters:
            # Long names tend to differ at the end.
            half = most_characters // 2
            text = f"{text[:half]}…{text[1 - half :]}"
        return labels.printable(text).replace("$", r"\$")


SCREEN = Style("screen", 8.6)
PAGE = Style(
    "page",
    7.0,
    panels_per_figure=9,
    panel_inches=1.75,
    rows_per_figure=18,
    legend_characters_per_inch=19,
    devices_in_full=MOST_DEVICES,
)
COLUMN = Style(
    "column",
    3.3,
    panel_columns=2,
    panels_per_figure=6,
    panel_inches=1.45,
    rows_per_figure=12,
    label_characters=26,
    line_characters=42,
    legend_characters_per_inch=19,
    most_ticks=4,
    most_size_ticks=3,
    size_tick_characters=15,
    devices_in_full=MOST_DEVICES,
)
STYLES = {each.name: each for each in (SCREEN, COLUMN, PAGE)}
