"""Fills the templates."""

import re
import shutil
import tomllib
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import jinja2
import pandas as pd

from cipherclock.common.files import write_atomically
from cipherclock.report.pages.chapters import Chapter
from cipherclock.report.pages.data import Campaign, Citation
from cipherclock.report.pages.front import Front
from cipherclock.results import wording
from cipherstats.present import methods_text

_HERE = Path(__file__).parent
_WORDS: dict[str, dict[str, str]] = tomllib.loads((_HERE / "words.toml").read_text("utf-8"))
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write(
    folder: Path,
    campaign: Campaign,
    front: Front,
    chapters: Sequence[Chapter],
    index: pd.DataFrame,
    tables: Sequence[str],
    citation: Citation,
) -> Path:
    """Returns the first page."""
    shutil.copytree(_HERE / "static", folder / "static", copy_function=shutil.copyfile)
    title = citation.title or f"cipherclock campaign {front.campaigns}".strip()
    shared = {"chapters": chapters, "report_title": title, "has_phone": front.has_phone}

    def render(page: str, template: str, **values: object) -> None:
        body = _TEMPLATES.get_template(f"{template}.html.jinja").render(shared | values)
        heading = re.search(r"<h1>(.*?)</h1>", body, re.DOTALL)
        text = re.sub(r"<[^>]*>", " ", body)
        words = {
            word: each["means"]
            for word, each in _WORDS.items()
            if re.search(each["found_by"], text, re.IGNORECASE)
        }
        frame = {"body": body, "heading": heading and heading[1], "page": page, "words": words}
        whole = _TEMPLATES.get_template("frame.html.jinja").render(shared | frame)
        write_atomically(folder / page, whole.encode())

    for chapter in chapters:
        render(chapter.page, "chapter", chapter=chapter)
    advice = [
        *wording.for_all(campaign.advice.recommendations_for_all),
        *wording.by_time(campaign.advice.recommendations),
        *wording.by_energy(campaign.advice.recommendations_by_energy),
    ]
    render("advice.html", "advice", advice=advice)
    render("explorer.html", "explorer")
    render(
        "files.html",
        "files",
        methods=_methods(campaign),
        tables=tables,
        index=index.to_dict("records"),
    )
    render("index.html", "index", front=front, citation=citation)
    return folder / "index.html"


def _methods(campaign: Campaign) -> str:
    cases = campaign.tidy.read("cases", ["device", "library", "library_version", "status"])
    version = metadata.version("cipherclock")
    return methods_text.paragraph(
        campaign.tidy.read("devices"), cases, campaign.results.summary, version
    )
