"""The look that all figures share."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from cipherstats import labels
from cipherstats.keys import CONTENDER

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
# Where algorithms are the contenders, named as `aes-256-ecb, openssl`.
_CIPHERS = {"3des": ("#D55E00", "s"), "aes": ("#0072B2", "o"), "ecies": ("#009E73", "^")}
_COLOURS = [colour for colour, _ in _LIBRARIES.values()]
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
    "grid.color": "#ebebeb",
    "figure.constrained_layout.hspace": 0.07,
    "figure.constrained_layout.wspace": 0.04,
    "figure.titlesize": 10,
    "figure.labelsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "cipherstats",
}


class Look(NamedTuple):
    colour: str
    marker: str


Looks = dict[str, Look]


@contextmanager
def house_style() -> Iterator[None]:
    """Ignores the user's matplotlibrc, so that the same data gives the same bytes anywhere."""
    sheets: list[Any] = ["default", dict(sns.axes_style("whitegrid")), _SETTINGS]
    with matplotlib.style.context(sheets), warnings.catch_warnings():
        # SVG keeps text as text, so a viewer finds a font for the scripts that DejaVu lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def looks(rows: pd.DataFrame) -> Looks:
    """A look for each library and route. A known library has the same colour in every figure."""
    chosen: Looks = {}
    for row in rows[CONTENDER].drop_duplicates().sort_values(CONTENDER).to_dict("records"):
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
        chosen[labels.contender(row)] = next(free, options[0])
    return chosen


def contenders(rows: pd.DataFrame, looks: Looks) -> Iterator[tuple[Look, pd.DataFrame]]:
    for (library, route), series in rows.groupby(CONTENDER, observed=True):
        yield looks[labels.contender({"library": library, "route": route})], series


def flag(axes: Axes, rows: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    """Mark the points whose rows the audit marked."""
    for mark, (_, marker) in FLAGS.items():
        if "audit" in rows and (hit := rows["audit"] == mark).any():
            axes.plot(x[hit], y[hit], linestyle="", markeredgewidth=0.8, zorder=1.9, **marker)


def plain(text: str, most_characters: int = 60) -> str:
    """A name that matplotlib will not read as mathematics, cut to fit."""
    if len(text) > most_characters:
        # Long names tend to differ at the end.
        half = most_characters // 2
        text = f"{text[:half]}…{text[1 - half :]}"
    return labels.printable(text).replace("$", r"\$")
