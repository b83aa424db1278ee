"""A notebook's view of its study folder: tidy tables in, figures and tables out."""

import inspect
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import publish_display_data
from matplotlib.axes import Axes

from cipherstats.core.keys import CASE
from cipherstats.core.occasions import are_apart
from cipherstats.core.selection import Selection, patterns, required, selected
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.io.csv_file import save_csv
from cipherstats.io.parquet import FOLDER, Folder
from cipherstats.page import saving
from cipherstats.plots import Chart, Charts, chosen, grid
from cipherstats.plots.theme import house_style
from cipherstats.present import macros, markup, styles, tables
from cipherstats.results import Results

__all__ = ["Page"]

# The pipeline sets these: the notebook that it runs, and where figures are kept between campaigns.
NOTEBOOK_VARIABLE, FIGURES_VARIABLE = "CIPHERSTATS_NOTEBOOK", "CIPHERSTATS_FIGURES"
NUMBERS = "numbers.json"
"""Among a notebook's tables: the text of each of its macros."""
_OF_NO_CAMPAIGN = ("published", "simulated")
_MOST_SHOWN_ROWS = 300


class Page:
    """Shows results in the notebook called `name`, and saves them.

    In the pipeline they go under `results/`, and otherwise under `scratch/`, so that trying a
    notebook changes nothing that is published.

    `selection` gives the values to keep for any of a case's columns, such as
    `{"algorithm": ["aes-*-gcm"]}`. An empty list keeps all. It applies to `read`, `per_device`
    and `results`. `thresholds` apply to the last two; give them to any other call yourself.
    Without `other_conditions`, only the leading campaign's condition is kept.
    """

    def __init__(
        self,
        name: str,
        selection: Selection | None = None,
        thresholds: Thresholds | None = None,
        *,
        other_conditions: bool = True,
    ) -> None:
        # Jupyter starts a kernel in the notebook's own folder, somewhere below the study's.
        above = (Path(*[".."] * depth) for depth in range(len(Path.cwd().parts)))
        self.study = next((each for each in above if _is_study(each)), Path())
        published_as = os.environ.get(NOTEBOOK_VARIABLE)
        self._name = published_as or name
        self._out = self.study / ("results" if published_as else "scratch")
        self._selection = patterns(selection or {}, CASE)
        self._drops_conditions = False
        if not other_conditions:
            self._drops_conditions = self.read("campaigns")["condition"].nunique() > 1
        self.thresholds = thresholds or USUAL
        style = self.study / FOLDER / styles.FILE
        self.style = styles.STYLES[style.read_text("utf-8").strip() if style.exists() else "screen"]

    @cached_property
    def results(self) -> Results:
        """The campaign's analysis, with tables such as `launches`, `summary` and `comparison`.

        It is the pipeline's own, unless this page's selection or thresholds differ from the usual.
        """
        if self.thresholds == USUAL and not self._selection and not self._drops_conditions:
            self._tidy()
            return Results.load(self.study)
        experiments = partial(self.read, "experiment_samples")
        return Results(partial(self.read, "samples"), self.thresholds, experiments=experiments)

    def read(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """A tidy table. Text comes as categories, which take a twentieth of the memory."""
        return self._selected(self._tidy().read(table, columns))

    def per_device(self, function: Callable[..., pd.DataFrame], *names: str) -> pd.DataFrame:
        """`function` of some tidy tables, with only one device's rows in memory at a time.

        Returns the joined results. A function that takes `thresholds` gets this page's.
        """
        is_open = inspect.signature(function).parameters.get("thresholds")
        if is_open and is_open.default is USUAL:
            function = partial(function, thresholds=self.thresholds)
        return self._tidy().per_device(lambda *own: function(*map(self._selected, own)), *names)

    def figures(self, name: str, charts: Iterable[Any] | Any, caption: str = "") -> None:
        """Takes one or several: this library's charts, or any figure of matplotlib or seaborn."""
        for picture in self._pictures(charts, caption or name):
            svg, words = picture.save(self._folder("figures") / name), picture.caption
            content = {"image/svg+xml": picture.svg.decode(), "text/plain": words}
            _show(content, role="figure", name=svg.stem, family=name, caption=words)
            _show(_paragraphs([words], "em"), role="caption")

    def plot(self, name: str, *series: Selection, y: str = "time_ns", caption: str = "") -> None:
        """Draw the cases that any of these selections keeps, as the one figure NAME.svg and .pdf.

        `y` is `time_ns`, `rate_mb_per_s`, `cycles` or `cycles_per_byte`. Each device has a panel.
        """
        summary = self.results.summary
        kept = (
            required(summary, patterns(each, CASE), f"selection {number}")
            for number, each in enumerate(series or [{}], 1)
        )
        rows = pd.concat(kept).drop_duplicates(CASE, ignore_index=True)
        if rows.empty:
            raise ValueError("this page has no ordinary case to draw. Widen its selection.")
        self.figures(name, next(chosen(rows, y, caption).in_style(self.style)))

    def number(self, name: str, value: object, column: str = "") -> str:
        """Keep a value as the macro `\\name` of results/paper/numbers.tex, and return its text.

        It is a number or a text; or a table's row and a `column`, which gives it its unit, and
        its interval as the macro `\\nameInterval`.
        """
        texts = macros.of(name, value, column)
        path = self._folder("tables") / NUMBERS
        kept = json.loads(path.read_bytes()) if path.exists() else {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(kept | texts, indent=1) + "\n", encoding="utf-8")
        return next(iter(texts.values()))

    @contextmanager
    def drawing(self, title: str, height_inches: float = 3.2) -> Iterator[Axes]:
        """Empty axes in the report's style. A paper's styles leave the title out."""
        with house_style(self.style):
            figure = grid.new_figure(self.style, height_inches, 7)
            grid.set_title(self.style, figure, title)
            yield figure.add_subplot()

    def table(
        self, name: str, table: pd.DataFrame, caption: str, *, omit: Sequence[str] = ()
    ) -> None:
        """The CSV has every row and column; people are spared the columns in `omit`."""
        stem = self._folder("tables") / name
        save_csv(table, stem.with_name(f"{name}.csv"))
        if "variant" in omit and are_apart(table["variant"]).any():
            omit = [column for column in omit if column != "variant"]
        table = table.drop(columns=list(omit))
        saving.save_latex(table, stem.with_name(f"{name}.tex"), caption, self.style)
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

    def _pictures(self, charts: Iterable[Any] | Any, caption: str) -> Iterator[saving.Picture]:
        if isinstance(charts, Charts):
            own = charts.of_rows(lambda rows: ~rows["kind"].isin(_OF_NO_CAMPAIGN))
            yield from saving.pictures(own, self.style)
            fixed = charts.of_rows(lambda rows: rows["kind"].isin(_OF_NO_CAMPAIGN))
            if kept := os.environ.get(FIGURES_VARIABLE):
                yield from saving.kept_pictures(fixed, self.style, Path(kept))
            else:
                yield from saving.pictures(fixed, self.style)
            return
        is_one = hasattr(charts, "figure")
        for at, each in enumerate([charts] if is_one else charts, 1):
            yield saving.render(_as_chart(each, "" if is_one else str(at), caption), self.style)

    def _selected(self, table: pd.DataFrame) -> pd.DataFrame:
        if self._drops_conditions and "variant" in table:
            table = table[~are_apart(table["variant"], "condition")].reset_index(drop=True)
        return selected(table, self._selection)

    def _tidy(self) -> Folder:
        folder = self.study / FOLDER
        if not folder.is_dir():
            raise FileNotFoundError(
                "data/tidy is missing; run `dvc repro tidy` in the study folder"
            )
        return Folder(folder)

    def _folder(self, kind: str) -> Path:
        if self._out.name == "scratch":
            self._out.mkdir(exist_ok=True)
            (self._out / ".gitignore").write_text("*\n")
        return self._out / kind / self._name


def _is_study(folder: Path) -> bool:
    return (folder / FOLDER).is_dir() or (folder / "params.yaml").is_file()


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
    publish_display_data(content, {"cipherstats": about})
