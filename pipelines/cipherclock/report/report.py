"""The report stage: the pages that present the results and the executed notebooks."""

import re
import shutil
import tomllib
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import jinja2

from cipherclock.common.errors import CipherclockError
from cipherclock.common.files import write_atomically
from cipherclock.report import settings
from cipherclock.report.pages import chapters, explorer, front
from cipherclock.report.pages.data import Campaign, Citation
from cipherclock.results import tables, wording
from cipherstats import Results, read_csv
from cipherstats.io import parquet
from cipherstats.present import methods_text

_HERE = Path(__file__).with_name("pages")
_WORDS: dict[str, dict[str, str]] = tomllib.loads((_HERE / "words.toml").read_text("utf-8"))
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write(study: Path, sections: Sequence[str] = (), citation: Citation | None = None) -> Path:
    """Write `results/report`, and return its first page."""
    results, citation = study / "results", citation or Citation()
    shutil.rmtree(folder := results / "report", ignore_errors=True)
    try:
        read = [chapters.read(name, results) for name in settings.scripts(study, sections)]
        tidy = parquet.Folder(study / parquet.FOLDER)
        campaign = Campaign(tidy, Results.load(study), tables.Advised.load(study))
        paths = [*sorted((study / tables.STORED).iterdir()), chapters.INDEX]
        files = [chapters.copy(results, f"tables/{path.name}") for path in paths]
        index = read_csv(study / chapters.INDEX).to_dict("records")
        explorer.write(campaign, study, folder)
        first = front.page(campaign, folder)
    except FileNotFoundError as error:
        raise CipherclockError(error.filename, "no such file", chapters.REMEDY) from None
    shutil.copytree(_HERE / "static", folder / "static", copy_function=shutil.copyfile)
    title = citation.title or f"cipherclock campaign {first.campaigns}".strip()
    shared = {"chapters": read, "report_title": title, "has_phone": first.has_phone}
    shared |= {"safe": wording.SAFE, "citation": citation}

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

    for chapter in read:
        render(chapter.page, "chapter", chapter=chapter)
    advice = [
        *wording.for_all(campaign.advice.recommendations_for_all),
        *wording.by_time(campaign.advice.recommendations),
        *wording.by_energy(campaign.advice.recommendations_by_energy),
    ]
    render("advice.html", "advice", advice=[each.as_written() for each in advice])
    render("explorer.html", "explorer")
    render("files.html", "files", methods=_methods(campaign), tables=files, index=index)
    render("index.html", "index", front=first)
    return folder / "index.html"


def _methods(campaign: Campaign) -> str:
    cases = campaign.tidy.read("cases", methods_text.COLUMNS)
    version = metadata.version("cipherclock")
    return methods_text.paragraph(
        campaign.tidy.read("devices"), cases, campaign.results.summary, version
    )
