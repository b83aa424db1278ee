"""The lines of a log, without what a logger or a Markdown page put around each."""

import re

from cipherclock.importers.columns import tidy

MAX_LINES = 200_000
# Only a compiler's flags make a longer line.
_MAX_LINE_CHARS = 1000
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_PREFIXES = (
    rf"\d\d-\d\d {_TIME} \d+ \d+ [VDIWEF] [^:]{{1,40}}:",  # logcat
    rf"(?:\d\d-\d\d {_TIME} )?[VDIWEF]/[^(]{{1,40}}\( ?\d+\):",  # logcat -v brief or time
    rf"\w{{3}} \d\d? {_TIME} \S+ [^ :]+:",  # syslog
    rf"\[?(?:\d{{4}}-\d\d-\d\d[T ])?{_TIME}(?:Z|[+-]\d\d:?\d\d)?\]?:?",  # a CI service, or `ts`
    r"\[ ?\d+\.\d+\]",  # dmesg
    r"#\d+ \d+\.\d+",  # docker build
    r"[>*-]",  # a quotation or a list
)
_PREFIX = re.compile(rf"(?:(?:{'|'.join(_PREFIXES)})(?: |$)){{1,4}}")
_RULE_OR_FENCE = re.compile(r"[-=#*_+~:|,; ]*|```\w*")


def split(content: str) -> list[str]:
    """A line that is only decoration becomes empty."""
    return [_bare(text) for text in content.split("\n")]


def _bare(text: str) -> str:
    text = tidy(text[:_MAX_LINE_CHARS])
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    if _RULE_OR_FENCE.fullmatch(text):
        return ""
    if text.startswith("|"):
        return " ".join(text.replace("|", " ").replace("`", " ").split())
    return " ".join(text.replace("`", " ").split()) if "`" in text else text
