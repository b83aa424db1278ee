"""Figures and tables as files. The same data gives the same bytes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cipherstats.present import latex, paper, tables, written

if TYPE_CHECKING:
    from cipherstats.plots import Chart

# TeX runs out of memory long before a large campaign runs out of rows.
_MOST_LATEX_ROWS = 2000


def save_charts(charts: Iterable["Chart"], stem: Path) -> Iterator[tuple[Path, str]]:
    """Write `<stem>-<device>.svg` and `.pdf` for each chart, yielding the SVG and its caption."""
    # Those who save only tables are spared the seconds that matplotlib takes to load.
    from matplotlib.text import Text

    from cipherstats.plots.style import LEAST_PAPER_POINTS, house_style

    stem.parent.mkdir(parents=True, exist_ok=True)
    for name, caption, figure in charts:
        svg = stem.with_name(f"{stem.name}-{name}.svg" if name else f"{stem.name}.svg")
        if paper.now().is_paper:
            caption = written.names(caption)
            for text in figure.findobj(Text):
                text.set_fontsize(max(float(text.get_fontsize()), LEAST_PAPER_POINTS))
        with house_style():
            figure.savefig(svg, metadata={"Date": None})
            # The PDF can reuse the layout.
            figure.set_layout_engine(None)
            with _bare_fonts():
                figure.savefig(svg.with_suffix(".pdf"), metadata={"CreationDate": None})
        yield svg, caption


@contextmanager
def _bare_fonts() -> Iterator[None]:
    """A PDF places each glyph itself, so a font's rules for that are dropped and not trimmed."""
    from fontTools.subset import Options

    # matplotlib has no setting for these options.
    usual = Options().drop_tables
    Options._drop_tables_default = [*usual, "GDEF", "GPOS", "GSUB", "MATH"]
    try:
        yield
    finally:
        Options._drop_tables_default = usual


def save_csv(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Ten digits are far beyond any measurement, and hide rounding that differs between CPUs.
    safe = tables.for_spreadsheets(table)
    safe.to_csv(path, index=False, float_format="%.10g", lineterminator="\n")


def save_latex(table: pd.DataFrame, path: Path, caption: str) -> None:
    """Its label is `tab:FOLDER-NAME`, or `tab:NAME` straight under `tables`."""
    label = f"{path.parent.name}-{path.stem}".removeprefix("tables-")
    text = latex.floats(tables.readable(table, caption, _MOST_LATEX_ROWS), label)
    path.write_text(text, encoding="utf-8", newline="\n")
