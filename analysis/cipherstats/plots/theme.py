"""The look that all figures share."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes

from cipherstats.core import labels
from cipherstats.core.keys import IMPLEMENTATION
from cipherstats.present.styles import Style

BARS = "Bars are 95% intervals, where the data gives any."

# Okabe and Ito's colours, then Paul Tol's. Markers differ too, for print in grey.
_LIBRARIES = {
    "openssl": ("#0072B2", "o"),
    "boringssl": ("#56B4E9", "p"),
    "mbedtls": ("#009E73", "s"),
    "wolfcrypt": ("#D55E00", "^"),
    "cryptopp": ("#332288", "X"),
    "bouncycastle": ("#CC79A7", "D"),
    "conscrypt": ("#999933", "P"),
    "platform": ("#E69F00", "v"),
    "keystore": ("#000000", "*"),
    "libsodium": ("#882255", "H"),
    "tink": ("#44AA99", "8"),
}
# Where algorithms stand in for libraries, named as `aes-256-ecb, openssl`.
_CIPHERS = {"3des": ("#D55E00", "s"), "aes": ("#0072B2", "o"), "ecies": ("#009E73", "^")}
_COLOURS = [colour for colour, _ in _LIBRARIES.values()]
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#332288", "#999933"]
"""For what is no library."""
IN_A_CELL: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 7.5, "in_layout": False}
_SPARE_MARKERS = "<>hd"

# By the column `audit`: the legend's words, and the marker drawn over the point.
FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "excluded": ("excluded by the audit", {"marker": "x", "markersize": 8, "color": "#111111"}),
    "warning": (
        "audit warning",
        {"marker": "o", "markersize": 8, "color": "#555555", "markerfacecolor": "none"},
    ),
}

_SETTINGS = {
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 8.5,
    # A fixed position spares matplotlib from measuring every tick to find one.
    "axes.titley": 1.0,
    "axes.edgecolor": "#bbbbbb",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ebebeb",
    "xtick.bottom": False,
    "ytick.left": False,
    "lines.solid_capstyle": "round",
    "figure.constrained_layout.hspace": 0.07,
    "figure.constrained_layout.wspace": 0.04,
    "figure.titlesize": 10,
    "figure.labelsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "cipherstats",
}

LEAST_PAPER_POINTS = 7.5
# A face like Times, which comes with matplotlib.
_FOR_PAPER = {
    # Publishers refuse the usual Type 3 fonts, which are far quicker to embed.
    "pdf.fonttype": 42,
    "font.family": "serif",
    "font.serif": ["STIXGeneral", "Times New Roman", "DejaVu Serif"],
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlepad": 3,
    "xtick.major.pad": 0,
    "ytick.major.pad": 0,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.2,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.4,
}


class Look(NamedTuple):
    colour: str
    marker: str


Looks = dict[str, Look]


@contextmanager
def house_style(style: Style) -> Iterator[None]:
    """Ignores the user's matplotlibrc, so that the same data gives the same bytes anywhere."""
    sheets: list[Any] = ["default", _SETTINGS, _FOR_PAPER if style.is_paper else {}]
    with matplotlib.style.context(sheets), warnings.catch_warnings():
        # SVG keeps text as text, so a viewer finds a font for the scripts that DejaVu lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def looks(rows: pd.DataFrame) -> Looks:
    """A look for each library and route. A known library has the same colour in every figure."""
    chosen: Looks = {}
    for row in (
        rows[IMPLEMENTATION].drop_duplicates().sort_values(IMPLEMENTATION).to_dict("records")
    ):
        if known := _LIBRARIES.get(row["library"]) or _CIPHERS.get(row["library"].split("-")[0]):
            options = [Look(known[0], marker) for marker in known[1] + _SPARE_MARKERS]
        else:
            start = zlib.crc32(labels.printable(row["library"]).encode())
            taken = {look.colour for look in chosen.values()}
            taken |= {_LIBRARIES[name][0] for name in set(rows["library"]) & set(_LIBRARIES)}
            options = [
                Look(_COLOURS[n % len(_COLOURS)], _SPARE_MARKERS[n % len(_SPARE_MARKERS)])
                for n in range(start, start + len(_COLOURS) * len(_SPARE_MARKERS))
            ]
            options.sort(key=lambda look: look.colour in taken)
        free = (look for look in options if look not in chosen.values())
        chosen[labels.implementation(row)] = next(free, options[0])
    return chosen


def by_library(rows: pd.DataFrame, looks: Looks) -> Iterator[tuple[Look, pd.DataFrame]]:
    for (library, route), series in rows.groupby(IMPLEMENTATION, observed=True):
        yield looks[labels.implementation({"library": library, "route": route})], series


def flag(axes: Axes, rows: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    """Mark the points whose rows the audit marked."""
    for mark, (_, marker) in FLAGS.items():
        if "audit" in rows and (hit := rows["audit"] == mark).any():
            axes.plot(x[hit], y[hit], linestyle="", markeredgewidth=0.8, zorder=1.9, **marker)
