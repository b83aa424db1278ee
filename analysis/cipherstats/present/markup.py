"""Users' text as LaTeX and as HTML, in which it stays text."""

import re
from functools import lru_cache

import jinja2
from markupsafe import Markup, escape
from pylatexenc import latexencode

from cipherstats.core import labels

# BibTeX counts braces even after a backslash. At the start of a table's row, `[` and `*` would be
# read as part of the line break before it.
_SAFER = {"{": r"\textbraceleft", "}": r"\textbraceright", "[": "{[}", "*": "{*}", "|": r"\textbar"}
# The signs whose macros in pylatexenc need no package.
_PLAIN_SIGNS = "µ≤≥≠≈∞−→←αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_SIGNS = {
    code: macro
    for code, macro in latexencode.get_builtin_uni2latex_dict().items()
    if code < 128 or chr(code) in _PLAIN_SIGNS
}
# pdfLaTeX reads most letters of Europe's Latin scripts, and stops at anything else.
_UNKNOWN_TO_PDFLATEX = re.compile(r"(?:[^\x00-\x7f\xa0-\u017eȘșȚț–—‘’“”„…†‡•‰€™]|[ĦħĸĿŀŉŦŧ])+")  # noqa: RUF001
ENGINES = (
    r"For LuaLaTeX or XeLaTeX, with a font that has these letters. pdfLaTeX needs "
    r"\usepackage[T1]{fontenc}, and prints a letter that it lacks as its number."
)
_LATEX = latexencode.UnicodeToLatexEncoder(
    conversion_rules=[
        latexencode.UnicodeToLatexConversionRule(
            latexencode.RULE_DICT, _SIGNS | {ord(sign): macro for sign, macro in _SAFER.items()}
        )
    ],
    replacement_latex_protection="braces-after-macro",
    unknown_char_warning=False,
)


@lru_cache(maxsize=20_000)
def latex(text: str) -> str:
    return _UNKNOWN_TO_PDFLATEX.sub(_by_engine, _LATEX.unicode_to_latex(text))


def _by_engine(found: re.Match[str]) -> str:
    # Only the engines that read all of Unicode define \Umathchar.
    numbers = "".join(f"[U+{ord(each):04X}]" for each in found[0])
    return rf"{{\ifdefined\Umathchar {found[0]}\else{numbers}\fi}}"


def html(template: str, **values: object) -> str:
    """Fills one of the files in templates/."""
    return _TEMPLATES.get_template(f"{template}.html.jinja").render(values)


def _text(text: str) -> Markup:
    # Notebook viewers typeset what stands between dollar signs, unless an element parts them.
    return escape(labels.printable(text)).replace("$", Markup("<span>$</span>"))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cipherstats.present"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters["text"] = _text
