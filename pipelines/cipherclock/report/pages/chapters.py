"""Executed notebooks, without their code, as chapters of the report."""

import base64
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from markdown_it import MarkdownIt

from cipherclock.common.errors import CipherclockError
from cipherclock.report.pages.data import pack
from cipherstats import read_csv
from cipherstats.core.keys import ENDS, own_first
from cipherstats.studies.outputs import OUTPUTS

REMEDY = "Run `dvc repro` to make it."
INDEX = Path("results/tables/index.csv")
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")

# Something to show: a `role`, and what the template needs for that role.
Block = dict[str, Any]


@dataclass
class Section:
    question: str
    is_example: bool = False
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Chapter:
    name: str
    title: str
    sections: list[Section]

    @property
    def page(self) -> str:
        return f"chapter-{self.name}.html"

    @property
    def is_study(self) -> bool:
        return any(each.study == self.name for each in OUTPUTS)

    @property
    def lacks(self) -> str:
        """How to get data for it, if it has none."""
        return next((each["sentence"] for each in self.blocks() if each["role"] == "lacking"), "")

    def blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.blocks)


def read(name: str, results: Path) -> Chapter:
    """A first-level heading names the chapter, and each second-level one starts a section."""
    chapter = Chapter(name, name, [Section("")])
    for cell in _cells(name, results):
        text, tags = "".join(cell["source"]).strip(), cell["metadata"].get("tags", [])
        if cell["cell_type"] == "markdown":
            heading, _, rest = text.partition("\n")
            if heading.startswith("# "):
                chapter.title, text = heading[2:], rest
            elif heading.startswith("## "):
                chapter.sections.append(Section(heading[3:], "example" in tags))
                text = rest
            chapter.sections[-1].blocks.append({"role": "prose", "html": _MARKDOWN.render(text)})
        elif "shown" in tags:
            chapter.sections[-1].blocks.append({"role": "code", "text": text})
        for output in cell.get("outputs", []):
            chapter.sections[-1].blocks.extend(_blocks(output, name, results))
    # Beside real data an example draws nothing, and is left with its introduction.
    chapter.sections = [each for each in chapter.sections if each.blocks[1:] or not each.is_example]
    return chapter


def index(names: Sequence[str], results: Path) -> pd.DataFrame:
    """A row for each file of each study's outputs; one with no file where the data gave none."""
    files: dict[tuple[str, str, str], list[str]] = {}
    for name in names:
        for output in (out for cell in _cells(name, results) for out in cell.get("outputs", [])):
            about = output.get("metadata", {}).get("cipherstats", {})
            if suffix := {"figure": "svg", "table": "csv"}.get(role := about.get("role")):
                key = (name, role, about.get("family") or about["name"])
                files.setdefault(key, []).append(f"{role}s/{name}/{about['name']}.{suffix}")
    rows = [
        {"study": each.study, "output": each.output, "notebook": each.notebook, "file": file}
        for each in OUTPUTS
        if each.study in names
        for file in files.get((each.notebook, each.role, each.name), [""])
    ]
    return pd.DataFrame(rows, columns=["study", "output", "notebook", "file"])


def copy(results: Path, relative: str) -> str:
    """Copy a result into the report, so that its folder can be sent on alone."""
    target = results / "report" / relative
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(results / relative, target)
    return relative


def _cells(name: str, results: Path) -> Any:
    path = results / "notebooks" / f"{name}.ipynb"
    try:
        return json.loads(path.read_bytes())["cells"]
    except (ValueError, KeyError, TypeError):
        raise CipherclockError(path, "is not an executed notebook", REMEDY) from None


def _blocks(output: dict[str, Any], notebook: str, results: Path) -> Iterator[Block]:
    data = {kind: "".join(lines) for kind, lines in output.get("data", {}).items()}
    labelled = output.get("metadata", {}).get("cipherstats")
    if labelled is None:
        yield _ordinary(data, "".join(output.get("text", [])))
    elif labelled["role"] == "figure":
        stem = f"figures/{notebook}/{labelled['name']}"
        yield labelled | {kind: copy(results, f"{stem}.{kind}") for kind in ("svg", "pdf")}
    elif labelled["role"] == "table":
        stem = f"tables/{notebook}/{labelled['name']}"
        files = {kind: copy(results, f"{stem}.{kind}") for kind in ("csv", "tex")}
        whole = _pack(results, stem, labelled["columns"]) if "columns" in labelled else ""
        yield labelled | files | {"html": data["text/html"], "whole": whole}
    elif labelled["role"] != "caption":
        yield labelled


def _pack(results: Path, stem: str, columns: list[str]) -> str:
    """A notebook holds only the start of a long table."""
    table = own_first(read_csv(results / f"{stem}.csv"))
    needed = [f"{name}{end}" for name in columns for end in ENDS]
    pack(table.filter(needed), results / "report" / f"{stem}.js")
    return f"{stem}.js"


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
