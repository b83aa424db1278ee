"""A notebook's view of its study folder: tidy tables in, figures and tables out."""

import fnmatch
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import publish_display_data
from matplotlib.axes import Axes

from cipherstats.core.keys import CASE
from cipherstats.core.thresholds import Thresholds
from cipherstats.core.thresholds import use as use_thresholds
from cipherstats.io.parquet import Folder
from cipherstats.page import output
from cipherstats.plots import Chart, layout
from cipherstats.plots.style import house_style
from cipherstats.present import markup, paper, tables

__all__ = ["Page"]

PIPELINE_NOTEBOOK = "CIPHERSTATS_NOTEBOOK"
"""The pipeline names the notebook that it runs in this variable."""
_MOST_SHOWN_ROWS = 300


class Page:
    """Shows results in the notebook called `name`, and saves them.

    In the pipeline they go under `results/`, and otherwise under `scratch/`, so that trying a
    notebook changes nothing that is published.

    `selection` gives the values to keep for any of a case's columns, such as
    `{"algorithm": ["aes-*-gcm"]}`. An empty list keeps all.
    """

    def __init__(
        self,
        name: str,
        selection: Mapping[str, Sequence[str | int] | str | int] | None = None,
        thresholds: Thresholds | None = None,
    ) -> None:
        # Jupyter starts a kernel in the notebook's own folder; the pipeline starts it above.
        is_above = Path("notebooks").is_dir() or Path("data/tidy").is_dir()
        self.study = Path() if is_above else Path("..")
        published_as = os.environ.get(PIPELINE_NOTEBOOK)
        self._name = published_as or name
        self._results = self.study / ("results" if published_as else "scratch")
        self._selection = {
            column: [str(each) for each in ([kept] if isinstance(kept, str | int) else kept)]
            for column, kept in (selection or {}).items()
        }
        if unknown := set(self._selection) - set(CASE):
            raise ValueError(f'a selection has no "{min(unknown)}". Choose from {", ".join(CASE)}.')
        use_thresholds(thresholds or Thresholds())
        style = self.study / "data" / "tidy" / paper.FILE
        paper.use(style.read_text().strip() if style.exists() else "screen")

    def read(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """A tidy table. Text comes as categories, which take a twentieth of the memory."""
        return self._selected(self._tidy().read(table, columns))

    def per_device(self, function: Callable[..., pd.DataFrame], *names: str) -> pd.DataFrame:
        """`function` of some tidy tables, with only one device's rows in memory at a time."""
        return self._tidy().per_device(lambda *own: function(*map(self._selected, own)), *names)

    def figures(self, name: str, charts: Iterable[Any] | Any, caption: str = "") -> None:
        """Takes one or several: this library's charts, or any figure of matplotlib or seaborn."""
        is_one = hasattr(charts, "figure")
        several = [charts] if is_one else charts
        named = (
            _as_chart(each, "" if is_one else str(at), caption or name)
            for at, each in enumerate(several, 1)
        )
        for svg, words in output.save_charts(named, self._folder("figures") / name):
            picture = {"image/svg+xml": svg.read_text(encoding="utf-8"), "text/plain": words}
            _show(picture, role="figure", name=svg.stem, family=name, caption=words)
            _show(_paragraphs([words], "em"), role="caption")

    @contextmanager
    def drawing(self, title: str, height_inches: float = 3.2) -> Iterator[Axes]:
        """Empty axes in the report's style. A paper's styles leave the title out."""
        with house_style():
            figure = layout.new_figure(height_inches, 7)
            layout.set_title(figure, title)
            yield figure.add_subplot()

    def table(
        self, name: str, table: pd.DataFrame, caption: str, *, omit: Sequence[str] = ()
    ) -> None:
        """The CSV has every row and column; people are spared the columns in `omit`."""
        stem = self._folder("tables") / name
        output.save_csv(table, stem.with_name(f"{name}.csv"))
        table = table.drop(columns=list(omit))
        output.save_latex(table, stem.with_name(f"{name}.tex"), caption)
        if table.empty:
            return
        shown = tables.readable(table, caption, _MOST_SHOWN_ROWS)
        content = {"text/html": tables.to_html(shown), "text/plain": shown.caption}
        # The report loads the rest of a long table.
        more = {"columns": shown.columns} if len(table) > len(shown.rows) else {}
        whole = shown.caption.removesuffix(tables.cut_short(len(shown.rows), len(table)))
        _show(content, role="table", name=name, caption=whole, rows=len(table), **more)
        _show(_paragraphs([shown.caption], "em"), role="caption")

    def answer(self, sentences: str | Sequence[str]) -> None:
        """The answer to the question in the heading above, under which the report sets it."""
        sentences = [sentences] if isinstance(sentences, str) else list(sentences)
        _show(_paragraphs(sentences, "strong"), role="answer", sentences=sentences)

    def lacks(self, sentence: str) -> None:
        """Says that the campaign has no data for this notebook, and how to get some."""
        _show(_paragraphs([sentence], "strong"), role="lacking", sentence=sentence)

    def _selected(self, table: pd.DataFrame) -> pd.DataFrame:
        for column, patterns in self._selection.items():
            if patterns and column in table:
                values = table[column].unique()
                kept = [
                    value
                    for value in values
                    if any(
                        fnmatch.fnmatchcase(str(value), each) or str(value) == each
                        for each in patterns
                    )
                ]
                table = table[table[column].isin(kept)].reset_index(drop=True)
        return table

    def _tidy(self) -> Folder:
        folder = self.study / "data" / "tidy"
        if not folder.is_dir():
            raise FileNotFoundError(
                "data/tidy is missing; run `dvc repro tidy` in the study folder"
            )
        return Folder(folder)

    def _folder(self, kind: str) -> Path:
        if self._results.name == "scratch":
            self._results.mkdir(exist_ok=True)
            (self._results / ".gitignore").write_text("*\n")
        return self._results / kind / self._name


def _as_chart(drawn: Any, name: str, caption: str) -> Chart:
    if isinstance(drawn, Chart):
        return drawn
    if not hasattr(drawn, "figure"):
        raise TypeError(
            f"page.figures takes figures of matplotlib, and not a {type(drawn).__name__}"
        )
    # Or the notebook would show it a second time.
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(drawn.figure)
    return Chart(name, caption, drawn.figure)


def _paragraphs(texts: Sequence[str], tag: str) -> dict[str, str]:
    content = markup.html("paragraphs", texts=texts, tag=tag)
    return {"text/html": content, "text/plain": "\n".join(texts)}


def _show(content: dict[str, str], **about: object) -> None:
    """`about` tell the report what the output is, so that it need not parse any HTML."""
    publish_display_data(content, {"cipherstats": about})  # type: ignore[no-untyped-call]
