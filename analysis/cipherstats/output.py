"""Figures and tables as files. The same data gives the same bytes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cipherstats import latex, paper, tables, written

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
            # Laying out is half the work, and the PDF can reuse it.
            figure.set_layout_engine(None)
            figure.savefig(svg.with_suffix(".pdf"), metadata={"CreationDate": None})
        yield svg, caption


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
