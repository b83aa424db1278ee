"""Tables as LaTeX: bare, or as floats that fit a paper of two columns, in type of 7 points.

LaTeX neither wraps a table nor breaks a float, so widths and heights are estimated here. A table
that is too long or too wide becomes several.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeVar

from cipherstats.core.names import written
from cipherstats.present import markup
from cipherstats.present.styles import SCREEN, Style
from cipherstats.present.tables import Readable

# Those of the class `article`, which are less than most journals'.
_COLUMN_POINTS, _PAGE_POINTS, _BODY_POINTS = 229, 469, 380
_GAP_POINTS, _LINE_POINTS = 5, 8
# Text is not wrapped to less than this, where wrapping to a single word would be unreadable.
_NARROWEST_POINTS = 62
_PROSE_LINES, _WIDEST_PROSE_POINTS = 5, 180
# Rounded up from Computer Modern at 7 points.
_GLYPH_POINTS = {**dict.fromkeys("iljtf.,:;()[]' -", 3.2), **dict.fromkeys("mwMW%±×&@#=+<>", 7.4)}
_CAPITAL_POINTS, _USUAL_POINTS, _SPELT_OUT_POINTS = 6.2, 4.4, 42
_PIECES = re.compile(r"[^ ]{1,16}?(?:[-_/+,](?!\d{3}\b)|(?= )|$)|[^ ]{1,12}")
# LaTeX holds back only so many floats.
_FLOATS_AT_ONCE = 8

Value = TypeVar("Value")


def floats(table: Readable, label: str, style: Style = SCREEN) -> str:
    table = _without_constants(_as_written(table) if style.is_paper else table)
    cells = list(zip(table.headings, *table.rows, strict=True))
    # A heading may wrap, so only its words count.
    least = [
        max(_points(piece) for cell in own for piece in [*_PIECES.findall(cell), ""])
        for own in cells
    ]
    natural = [max([low, *map(_points, own[1:])]) for low, own in zip(least, cells, strict=True)]
    least = [max(low, _wrapped_points(whole)) for low, whole in zip(least, natural, strict=True)]
    needed = [low + _GAP_POINTS for low in least]
    is_narrow = style.is_narrow and sum(needed) <= _COLUMN_POINTS
    room = _COLUMN_POINTS if is_narrow else _PAGE_POINTS
    lines = [r"% Needs \usepackage{array,booktabs}"]
    parts = []
    for columns in _abreast(needed, table.numeric, room):
        widths = _widths([least[at] for at in columns], [natural[at] for at in columns], room)
        pages = _pages([[row[at] for at in columns] for row in table.rows], widths)
        parts += [(columns, widths, rows) for rows in pages]
    for number, (columns, widths, rows) in enumerate(parts, 1):
        more = f" Part {number} of {len(parts)}." * (len(parts) > 1)
        name = re.sub(r"[^\w-]", "-", label, flags=re.ASCII) + f"-{number}" * (number > 1)
        aligned = (
            _column(width, table.numeric[at]) for at, width in zip(columns, widths, strict=True)
        )
        environment = "table" if is_narrow else "table*"
        lines += [
            rf"\begin{{{environment}}}[tp]",
            r"\centering\sloppy",
            rf"\caption{{{markup.latex(table.caption + more)}}}\label{{tab:{name}}}",
            rf"\scriptsize\setlength{{\tabcolsep}}{{{_GAP_POINTS / 2}pt}}",
            rf"\begin{{tabular}}{{{''.join(aligned) or 'l'}}}",
            *[r"\toprule", _line([table.headings[at] for at in columns]), r"\midrule"],
            *map(_line, rows),
            *[r"\bottomrule", r"\end{tabular}", rf"\end{{{environment}}}"],
            *[r"\clearpage"] * (number % _FLOATS_AT_ONCE == 0),
        ]
    return "\n".join(lines) + "\n"


def tabular(table: Readable, style: Style = SCREEN) -> str:
    """For a float of the author's own, in its type. The caption, with the device, is a comment."""
    table = _as_written(table) if style.is_paper else table
    aligned = "".join("r" if is_numeric else "l" for is_numeric in table.numeric)

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(markup.latex, cells)) + r" \\"

    lines = [
        f"% {table.caption}",
        r"% Needs \usepackage{booktabs}",
        rf"\begin{{tabular}}{{{aligned or 'l'}}}",
        *[r"\toprule", line(table.headings), r"\midrule", *map(line, table.rows), r"\bottomrule"],
        r"\end{tabular}%",
    ]
    return "\n".join(lines) + "\n"


def _as_written(table: Readable) -> Readable:
    return table._replace(
        caption=written(table.caption),
        headings=[*map(written, table.headings)],
        rows=[[*map(written, row)] for row in table.rows],
    )


def _without_constants(table: Readable) -> Readable:
    """What every row has goes into the caption."""
    columns = enumerate(zip(*table.rows, strict=True))
    same = [at for at, own in columns if len(own) > 2 and len(set(own)) == 1]
    if not same or len(same) == len(table.headings):
        return table
    said = "; ".join(
        f"{table.headings[at]} {table.rows[0][at]}" for at in same if table.rows[0][at]
    )

    def kept(values: Sequence[Value]) -> list[Value]:
        return [each for at, each in enumerate(values) if at not in same]

    caption = table.caption + f" In every row: {said}." * bool(said)
    rows = [*map(kept, table.rows)]
    return Readable(caption, kept(table.headings), kept(table.numeric), rows, kept(table.columns))


def _wrapped_points(whole: float) -> float:
    return min(whole, max(_NARROWEST_POINTS, whole / _PROSE_LINES), _WIDEST_PROSE_POINTS)


def _points(text: str) -> float:
    return sum(map(_glyph_points, text))


@cache
def _glyph_points(sign: str) -> float:
    if "Umathchar" in markup.latex(sign):
        return _SPELT_OUT_POINTS
    is_wide = sign.isupper() or not sign.isascii()
    return _GLYPH_POINTS.get(sign, _CAPITAL_POINTS if is_wide else _USUAL_POINTS)


def _abreast(needed: list[float], numeric: list[bool], room: float) -> Iterator[list[int]]:
    """The columns of each part. The first ones, which name a row, are in every part."""
    naming = 0
    while naming < len(needed) and not numeric[naming] and sum(needed[: naming + 1]) < room / 2:
        naming += 1
    columns = list(range(naming))
    for at in range(naming, len(needed)):
        if len(columns) > naming and sum(needed[each] for each in [*columns, at]) > room:
            yield columns
            columns = list(range(naming))
        columns.append(at)
    yield columns


def _widths(least: list[float], natural: list[float], room: float) -> list[float]:
    """The widest columns give way first."""
    for most in range(round(room), 0, -1):
        widths = [max(low, min(whole, most)) for low, whole in zip(least, natural, strict=True)]
        if sum(widths) + _GAP_POINTS * len(widths) <= room:
            break
    return [max(width, 1) for width in widths]


def _pages(rows: list[list[str]], widths: list[float]) -> Iterator[list[list[str]]]:
    start, height = 0, 0
    for at, row in enumerate(rows):
        shares = (_points(cell) / width for cell, width in zip(row, widths, strict=True))
        # Wrapped lines are ragged, and so need more room than their letters.
        own = _LINE_POINTS * max(1 if share <= 1 else math.ceil(1.15 * share) for share in shares)
        if height + own > _BODY_POINTS and at > start:
            yield rows[start:at]
            start, height = at, 0
        height += own
    yield rows[start:]


def _column(width: float, is_numeric: bool) -> str:
    return rf">{{\ragged{'left' if is_numeric else 'right'}\arraybackslash}}p{{{width:.1f}pt}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(text: str) -> str:
    words = (
        r"\allowbreak{}".join(map(markup.latex, _PIECES.findall(word))) for word in text.split(" ")
    )
    # LaTeX breaks after a hyphen by itself.
    return " ".join(words).replace(r"-\allowbreak{}", "-")
