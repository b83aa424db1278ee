"""What a plot returns: figures that are drawn only once their style is known."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, update_wrapper
from typing import Any, Concatenate, NamedTuple, ParamSpec

import pandas as pd
from matplotlib.figure import Figure

from cipherstats.plots import theme
from cipherstats.present.styles import SCREEN, Style

_P = ParamSpec("_P")


class Chart(NamedTuple):
    """A figure, with the end of its file name and a caption that names device and kind."""

    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Charts:
    """A plot with its arguments, the first of which has the rows to draw.

    Iterating gives its charts for a screen.
    """

    draw: Callable[..., Iterator[Chart]]
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    def in_style(self, style: Style) -> Iterator[Chart]:
        if self.arguments[0].empty:
            return
        charts = self.draw(style, *self.arguments, **self.options)
        while True:
            with theme.house_style(style):
                chart = next(charts, None)
            if chart is None:
                return
            yield chart

    def of_rows(self, keep: Callable[[pd.DataFrame], pd.Series]) -> "Charts":
        """The same plot, of only these rows of its tables."""
        kept = (each[keep(each)] if _is_table(each) else each for each in self.arguments)
        return replace(self, arguments=tuple(kept))

    def digest(self) -> str:
        """A hash of the plot's name and of all that it is given."""
        given = [each.to_csv() if _is_table(each) else each for each in self.arguments]
        whole = (self.draw.__module__, self.draw.__name__, given, self.options)
        return hashlib.sha256(ascii(whole).encode()).hexdigest()

    @cached_property
    def _for_a_screen(self) -> Iterator[Chart]:
        return self.in_style(SCREEN)

    def __iter__(self) -> Iterator[Chart]:
        return self

    def __next__(self) -> Chart:
        return next(self._for_a_screen)


def plot(draw: Callable[Concatenate[Style, _P], Iterator[Chart]]) -> Callable[_P, Charts]:
    """Make a plot of a function that draws in a style. Whoever saves the plot gives the style."""
    own = inspect.signature(draw)
    signature = own.replace(parameters=[*own.parameters.values()][1:], return_annotation=Charts)

    def charts(*arguments: _P.args, **options: _P.kwargs) -> Charts:
        given = signature.bind(*arguments, **options)
        return Charts(draw, given.args, given.kwargs)

    update_wrapper(charts, draw)
    # So that `help` shows what the caller gives.
    charts.__signature__ = signature  # type: ignore[attr-defined]
    return charts


def _is_table(argument: object) -> bool:
    return isinstance(argument, pd.DataFrame)
