"""The report stage: executed notebooks, without their code, as one page that works offline."""

import base64
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markdown_it import MarkdownIt

from cipherclock.build import payload
from cipherclock.common.errors import CipherclockError
from cipherclock.common.files import write_atomically
from cipherclock.report import recommend
from cipherclock.report.advice import by_energy, for_all, wording
from cipherclock.report.analyze import write_audited
from cipherstats import audit, launch_medians
from cipherstats.experiments import energy
from cipherstats.output import save_csv
from cipherstats.parquet import Folder, reduce_devices
from cipherstats.studies.outputs import OUTPUTS

_TABLES = ("summary", "size_model", "comparison", "ratios", "fleet", "findings")
_REMEDY = "Run `dvc repro` to make it again."
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")

# Something to show: a `role`, and what the template needs for that role.
Block = dict[str, Any]


@dataclass
class Section:
    question: str
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Chapter:
    name: str
    title: str
    sections: list[Section]


def write(study: Path, notebooks: Sequence[str]) -> Path:
    """Write the result tables and `results/report/index.html`, and return the latter."""
    results = study / "results"
    report = results / "report"
    shutil.rmtree(report, ignore_errors=True)
    try:
        chapters = [_chapter(name, results) for name in notebooks]
        tidy = study / "data" / "tidy"
        launches = reduce_devices(launch_medians, [tidy / "samples.parquet"])
        findings = reduce_devices(audit.findings, [tidy / "samples.parquet"])
        write_audited(launches, findings, results / "tables")
        labelled = Folder(tidy)
        devices = labelled.read("devices")
        safe = labelled.labelled(recommend.candidates(launches, findings))
        joules = recommend.safe(energy.estimates(labelled.read("energy_windows")))
        advice = {
            "recommendations_for_all": for_all.table(safe),
            "recommendations": recommend.with_code(
                recommend.table(safe, devices, study / payload.FOLDER), labelled.read("app_costs")
            ),
            "recommendations_by_energy": by_energy.table(joules),
        }
        index = _index(chapters)
        for name, table in {**advice, "index": index}.items():
            save_csv(table, results / "tables" / f"{name}.csv")
        tables = [_copy(results, f"tables/{name}.csv") for name in (*_TABLES, *advice, "index")]
    except FileNotFoundError as error:
        raise CipherclockError(error.filename, "no such file", _REMEDY) from None

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html.jinja").render(
        chapters=chapters,
        devices=devices.to_dict("records"),
        advice=[
            *wording.for_all(advice["recommendations_for_all"]),
            *wording.by_time(advice["recommendations"]),
            *wording.by_energy(advice["recommendations_by_energy"]),
        ],
        index=index.to_dict("records"),
        tables=tables,
    )
    write_atomically(report / "index.html", page.encode())
    return report / "index.html"


def _index(chapters: Sequence[Chapter]) -> pd.DataFrame:
    """A row for each file of each study's outputs; one with no file where the data gave none."""
    files: dict[tuple[str, str, str], list[str]] = {}
    for chapter in chapters:
        for block in (block for section in chapter.sections for block in section.blocks):
            if block["role"] in ("figure", "table"):
                key = (chapter.name, block["role"], block.get("family") or block["name"])
                files.setdefault(key, []).append(block.get("svg") or block["csv"])
    studies = {chapter.name for chapter in chapters}
    rows = [
        {"study": each.study, "output": each.output, "notebook": each.notebook, "file": file}
        for each in OUTPUTS
        if each.study in studies
        for file in files.get((each.notebook, each.role, each.name), [""])
    ]
    return pd.DataFrame(rows, columns=["study", "output", "notebook", "file"])


def _chapter(name: str, results: Path) -> Chapter:
    """A first-level heading names the chapter, and each second-level one starts a section."""
    path = results / "notebooks" / f"{name}.ipynb"
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (ValueError, KeyError, TypeError):
        raise CipherclockError(path, "is not an executed notebook", _REMEDY) from None
    chapter = Chapter(name, name, [Section("")])
    for cell in cells:
        if cell["cell_type"] == "markdown":
            text = "".join(cell["source"]).strip()
            heading, _, rest = text.partition("\n")
            if heading.startswith("# "):
                chapter.title, text = heading[2:], rest
            elif heading.startswith("## "):
                chapter.sections.append(Section(heading[3:]))
                text = rest
            chapter.sections[-1].blocks.append({"role": "prose", "html": _MARKDOWN.render(text)})
        for output in cell.get("outputs", []):
            chapter.sections[-1].blocks.extend(_blocks(output, name, results))
    return chapter


def _blocks(output: dict[str, Any], notebook: str, results: Path) -> Iterator[Block]:
    data = {kind: "".join(lines) for kind, lines in output.get("data", {}).items()}
    labelled = output.get("metadata", {}).get("cipherstats")
    if labelled is None:
        yield _ordinary(data, "".join(output.get("text", [])))
    elif labelled["role"] == "figure":
        stem = f"figures/{notebook}/{labelled['name']}"
        yield labelled | {kind: _copy(results, f"{stem}.{kind}") for kind in ("svg", "pdf")}
    elif labelled["role"] == "table":
        stem = f"tables/{notebook}/{labelled['name']}"
        files = {kind: _copy(results, f"{stem}.{kind}") for kind in ("csv", "tex")}
        yield labelled | files | {"html": data["text/html"]}
    elif labelled["role"] == "answer":
        yield labelled


def _ordinary(data: dict[str, str], printed: str) -> Block:
    """Output of a cell that a user added, which need not go through `Page`."""
    if "image/png" in data:
        return {"role": "picture", "uri": f"data:image/png;base64,{data['image/png'].strip()}"}
    if "image/svg+xml" in data:
        encoded = base64.b64encode(data["image/svg+xml"].encode()).decode()
        return {"role": "picture", "uri": f"data:image/svg+xml;base64,{encoded}"}
    if "text/html" in data:
        return {"role": "prose", "html": data["text/html"]}
    if "text/markdown" in data:
        return {"role": "prose", "html": _MARKDOWN.render(data["text/markdown"])}
    return {"role": "printed", "text": data.get("text/plain", printed)}


def _copy(results: Path, relative: str) -> str:
    """Copy a result into the report, so that its folder can be sent on alone."""
    copy = results / "report" / relative
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(results / relative, copy)
    return relative
