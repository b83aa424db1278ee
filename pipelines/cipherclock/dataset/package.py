"""A dataset's metadata: Frictionless's datapackage.json, CITATION.cff, BibTeX and Zenodo's."""

import html
import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import yaml

from cipherclock.common import files
from cipherclock.dataset.about import STUDY, About, Author
from cipherclock.raw import archive
from cipherclock.raw.sensors import SENSORS
from cipherstats.present import markup

# What the Citation File Format advises where there is no name to give.
_NOBODY = Author(name="anonymous")
_KEYWORDS = ["Android", "benchmark", "cryptography"]
_SUFFIX = re.compile(r"(?i:jn?r|sn?r|junior|senior|[2-9](nd|rd|th))\.?|I{2,3}|IV|VI{0,3}")

NAME = "datapackage.json"
_COLUMNS = tomllib.loads(Path(__file__).with_name("columns.toml").read_text("utf-8"))
_COLUMNS["all"] |= {each.column: [each.meaning, each.unit] for each in SENSORS}
_INTERVAL_ENDS = {"_low": "Lower", "_high": "Upper"}


class Person(NamedTuple):
    family: str
    given: str
    suffix: str = ""


@dataclass(frozen=True)
class Citation:
    about: About
    extent: str
    """Sentences that say what it holds."""
    date: str
    """Of the last measurement; empty if there is none."""
    software_version: str

    @property
    def abstract(self) -> str:
        """The authors' words never stand in for ours, which say what kind of device it was."""
        return f"{self.about.description} {self.extent}".strip()

    @property
    def keywords(self) -> list[str]:
        return self.about.keywords or _KEYWORDS

    @property
    def authors(self) -> list[Author]:
        return self.about.authors or [_NOBODY]

    def cff(self) -> str:
        about = self.about
        fields = {
            "cff-version": "1.2.0",
            "message": "If you use this dataset, please cite it"
            + (f" and its paper, {about.paper}" if about.paper else "."),
            "type": "dataset",
            "title": about.title,
            "authors": [_cff_author(author) for author in self.authors],
            "abstract": self.abstract,
            "keywords": self.keywords,
            "license": about.licence,
            "version": about.version,
            "doi": about.doi,
            "date-released": self.date,
            "url": about.paper,
            "repository-code": about.code,
            "references": [
                {
                    "type": "software",
                    "title": "cipherclock",
                    "version": self.software_version,
                    "authors": [{"name": "The cipherclock contributors"}],
                }
            ],
        }
        return yaml.safe_dump(_filled(fields), sort_keys=False, allow_unicode=True)

    def bibtex(self) -> str:
        about = self.about
        links = {"Paper": about.paper, "Code": about.code}
        note = [
            f"Dataset, version {markup.latex(about.version)}",
            *(f"{name}: {_bibtex_link(link)}" for name, link in _filled(links).items()),
        ]
        fields = {
            "author": " and ".join(map(_bibtex_name, self.authors)),
            "title": f"{{{markup.latex(about.title)}}}",
            "year": self.date[:4],
            # BibTeX's own styles print neither `doi` nor `url`.
            "howpublished": about.doi and _bibtex_link(f"https://doi.org/{about.doi}"),
            "note": ". ".join(note),
            "doi": about.doi,
            "abstract": markup.latex(self.abstract),
            "keywords": markup.latex(", ".join(self.keywords)),
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in _filled(fields).items())
        comment = "" if body.isascii() else f"% {markup.ENGINES}\n"
        return f"{comment}@misc{{{slug(about.title)},\n{body}}}\n"

    def zenodo(self) -> str:
        about = self.about
        fields = {
            "upload_type": "dataset",
            "title": about.title,
            "creators": [_filled(author.model_dump()) for author in self.authors],
            "description": html.escape(self.abstract),
            "keywords": self.keywords,
            "access_right": "open",
            "license": about.licence.lower(),
            "version": about.version,
            "doi": about.doi,
            "related_identifiers": [
                {
                    "identifier": link.removeprefix("https://doi.org/"),
                    "relation": relation,
                    "resource_type": kind,
                }
                for link, relation, kind in (
                    (about.paper, "isSupplementTo", "publication-article"),
                    (about.code, "isSupplementedBy", "software"),
                )
                if link
            ],
        }
        return encode(_filled(fields))


def slug(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower())[:60].strip("-") or "dataset"


def _person(author: Author) -> Person | None:
    """The parts of a name. None for a group, and for any name whose commas do not tell them."""
    parts = [part.strip() for part in author.name.split(",")]
    suffixes = [part for part in parts[1:] if len(parts) == 3 and _SUFFIX.fullmatch(part)]
    names = [part for part in parts if part not in suffixes]
    return Person(names[0], names[1], "".join(suffixes)) if len(names) == 2 and all(names) else None


def _bibtex_name(author: Author) -> str:
    if not (person := _person(author)):
        return f"{{{markup.latex(author.name)}}}"
    # BibTeX wants the suffix in the middle, and parts names at "and" in any letter case.
    return ", ".join(
        f"{{{markup.latex(part)}}}" if "and" in part.lower().split() else markup.latex(part)
        for part in (person.family, person.suffix, person.given)
        if part
    )


def _bibtex_link(link: str) -> str:
    """As text that a line may end in, since `\\url` needs a package."""
    parts = re.split(r"(?<=\w/)", link)
    text = r"\allowbreak{}".join(map(markup.latex, filter(None, parts))).replace("--", "-{}-")
    # LaTeX's default font has no such letters, so a link that was copied from the PDF would break.
    for sign in "_~":
        text = text.replace(markup.latex(sign), rf"\texttt{{\char{ord(sign)}}}")
    return text


def _cff_author(author: Author) -> dict[str, Any]:
    fields = {"name": author.name}
    if person := _person(author):
        fields = {
            "family-names": person.family,
            "given-names": person.given,
            "name-suffix": person.suffix,
            "affiliation": author.affiliation,
        }
    return _filled({**fields, "orcid": author.orcid and f"https://orcid.org/{author.orcid}"})


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def write(folder: Path, citation: Citation) -> str:
    """The text of datapackage.json, for the tables that the folder has."""
    about = citation.about
    package = {
        "$schema": "https://datapackage.org/profiles/2.0/datapackage.json",
        "name": slug(about.title),
        "title": about.title,
        "description": citation.abstract,
        "keywords": citation.keywords,
        "version": about.version,
        **({"homepage": about.paper} if about.paper else {}),
        **({"sources": [{"title": "Code", "path": about.code}]} if about.code else {}),
        **({"id": f"https://doi.org/{about.doi}"} if about.doi else {}),
        "licenses": [{"name": about.licence}],
        "contributors": [
            {"title": author.name, "roles": ["creator"]} for author in citation.authors
        ],
        "resources": [
            _resource(folder, name)
            for name in archive.names_in(folder)
            if name.endswith(".csv") and not name.startswith(f"{STUDY}/")
        ],
    }
    return encode(package)


def encode(package: dict[str, Any]) -> str:
    return json.dumps(package, indent=2, ensure_ascii=False) + "\n"


def fractional_columns(folder: Path, name: str) -> set[str]:
    """Those of a table that hold neither text nor counts, as the folder's package describes it."""
    resources = json.loads((folder / NAME).read_bytes())["resources"]
    [schema] = (each["schema"] for each in resources if each["path"] == name)
    return {field["name"] for field in schema["fields"] if field["type"] == "number"}


def _resource(folder: Path, name: str) -> dict[str, Any]:
    path = folder / name
    resource: dict[str, Any] = {
        "name": slug(name.partition("/")[2]),
        "type": "table",
        # What version 1 of the standard had for `type`. R's frictionless reads no table without it.
        "profile": "tabular-data-resource",
        "path": name,
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "bytes": path.stat().st_size,
        "hash": f"sha256:{files.sha256(path)}",
        "dialect": {"delimiter": ",", "doubleQuote": True, "lineTerminator": "\n"},
        "schema": {"fields": [_field(path.stem, column) for column in _schema(path)]},
    }
    if "published" in name:
        resource["sources"] = [{"title": "The studies named in data/published/README.md"}]
    if path.with_suffix(".parquet").exists():
        resource["description"] = f"{path.stem}.parquet has the same table, with exact numbers."
    return resource


def _schema(table: Path) -> pa.Schema:
    if (twin := table.with_suffix(".parquet")).exists():
        return pq.read_schema(twin)
    options = pyarrow.csv.ParseOptions(newlines_in_values=True)
    return pyarrow.csv.read_csv(table, parse_options=options).schema


def _field(table: str, column: pa.Field) -> dict[str, str]:
    description, unit = describe(table, column.name)
    kind = "string"
    if pa.types.is_boolean(column.type):
        kind = "boolean"
    elif unit:
        kind = "integer" if pa.types.is_integer(column.type) else "number"
    return _filled({"name": column.name, "type": kind, "description": description, "unit": unit})


def describe(table: str, column: str) -> tuple[str, str]:
    """A column's meaning, and its unit if it holds numbers."""
    entry = _COLUMNS.get(table, {}).get(column) or _COLUMNS["all"].get(column)
    if entry:
        return (entry, "") if isinstance(entry, str) else (entry[0], entry[1])
    for ending, end in _INTERVAL_ENDS.items():
        if column.endswith(ending):
            estimate = column.removesuffix(ending)
            meaning = f"{end} end of the 95% interval of {estimate}; empty if the data give none."
            return meaning, describe(table, estimate)[1]
    raise KeyError(f"columns.toml does not describe {column} of {table}")
