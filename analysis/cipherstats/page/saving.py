"""Figures and LaTeX tables as files. The same data gives the same bytes."""

import io
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.text import Text

from cipherstats.plots import Chart, Charts
from cipherstats.plots.theme import LEAST_PAPER_POINTS, house_style
from cipherstats.present import latex, tables
from cipherstats.present.styles import SCREEN, Style

# TeX runs out of memory long before a large campaign runs out of rows.
_MOST_LATEX_ROWS = 2000


class Picture(NamedTuple):
    """A chart, as the content of its two files."""

    name: str
    caption: str
    svg: bytes
    pdf: bytes

    def save(self, stem: Path) -> Path:
        """Write `<stem>-<name>.svg` and `.pdf`, and return the first."""
        path = stem.with_name(f"{stem.name}-{self.name}.svg" if self.name else f"{stem.name}.svg")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.svg)
        path.with_suffix(".pdf").write_bytes(self.pdf)
        return path


def render(chart: Chart, style: Style) -> Picture:
    svg, pdf = as_svg(chart.figure, style), io.BytesIO()
    # The PDF can reuse the layout.
    chart.figure.set_layout_engine(None)
    with house_style(style):
        chart.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(chart.name, style.spelt(chart.caption), svg, pdf.getvalue())


def as_svg(figure: Figure, style: Style) -> bytes:
    for text in figure.findobj(Text) if style.is_paper else ():
        text.set_fontsize(max(float(text.get_fontsize()), LEAST_PAPER_POINTS))
    with house_style(style):
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()


def pictures(charts: Charts, style: Style) -> Iterator[Picture]:
    return (render(chart, style) for chart in charts.in_style(style))


def kept_pictures(charts: Charts, style: Style, folder: Path) -> list[Picture]:
    """As `pictures`, from `folder` if they were drawn before. It is for one version of the code."""
    path = folder / f"{style.name}-{charts.digest()}.zip"
    try:
        with zipfile.ZipFile(path) as kept:
            contents = map(kept.read, kept.namelist())
            fours = zip(*[contents] * len(Picture._fields), strict=True)
            return [Picture(name.decode(), words.decode(), *files) for name, words, *files in fours]
    except (FileNotFoundError, zipfile.BadZipFile):
        drawn = list(pictures(charts, style))
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(partial := path.with_suffix(f".{os.getpid()}"), "w") as kept:
        for number, picture in enumerate(drawn):
            for field, content in picture._asdict().items():
                kept.writestr(f"{number}.{field}", content)
    partial.replace(path)
    return drawn


def save_charts(charts: Charts, stem: Path, style: Style = SCREEN) -> list[Path]:
    """Write an SVG and a PDF for each chart, and return the SVGs."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    return [picture.save(stem) for picture in pictures(charts, style)]


def save_latex(table: pd.DataFrame, path: Path, caption: str, style: Style = SCREEN) -> None:
    """Write a float, and beside it the bare table as NAME.tabular.tex.

    The float's label is `tab:FOLDER-NAME`, or `tab:NAME` straight under `tables`.
    """
    label = f"{path.parent.name}-{path.stem}".removeprefix("tables-")
    shown = tables.readable(table, caption, _MOST_LATEX_ROWS)
    texts = {".tex": latex.floats(shown, label, style), ".tabular.tex": latex.tabular(shown, style)}
    for suffix, text in texts.items():
        path.with_suffix(suffix).write_text(text, encoding="utf-8", newline="\n")
