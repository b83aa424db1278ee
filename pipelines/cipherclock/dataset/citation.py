"""How to cite a dataset: CITATION.cff, BibTeX, and the metadata of a Zenodo deposit."""

import html
import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from cipherclock.dataset.about import About, Author
from cipherstats.present import markup

# What the Citation File Format advises where there is no name to give.
_NOBODY = Author(name="anonymous")
_KEYWORDS = ["Android", "benchmark", "cryptography"]
_SUFFIX = re.compile(r"(?i:jn?r|sn?r|junior|senior|[2-9](nd|rd|th))\.?|I{2,3}|IV|VI{0,3}")


class Person(NamedTuple):
    family: str
    given: str
    suffix: str = ""


@dataclass(frozen=True)
class Citation:
    about: About
    abstract: str
    date: str
    """Of the last measurement; empty if there is none."""

    @property
    def authors(self) -> list[Author]:
        return self.about.authors or [_NOBODY]

    def cff(self) -> str:
        about = self.about
        fields = {
            "cff-version": "1.2.0",
            "message": "If you use this dataset, please cite it.",
            "type": "dataset",
            "title": about.title,
            "authors": [_cff_author(author) for author in self.authors],
            "abstract": self.abstract,
            "keywords": _KEYWORDS,
            "license": about.licence,
            "version": about.version,
            "doi": about.doi,
            "date-released": self.date,
        }
        return yaml.safe_dump(_filled(fields), sort_keys=False, allow_unicode=True)

    def bibtex(self) -> str:
        about = self.about
        fields = {
            "author": " and ".join(map(_bibtex_name, self.authors)),
            "title": f"{{{markup.latex(about.title)}}}",
            "year": self.date[:4],
            "note": f"Dataset, version {markup.latex(about.version)}",
            "doi": about.doi,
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
            "keywords": _KEYWORDS,
            "access_right": "open",
            "license": about.licence.lower(),
            "version": about.version,
            "doi": about.doi,
        }
        return json.dumps(_filled(fields), indent=2, ensure_ascii=False) + "\n"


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
