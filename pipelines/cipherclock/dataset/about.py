"""What only its makers can say about a dataset: the `dataset` section of params.yaml."""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from cipherclock.common.yaml_file import Settings, Several

FORMAT = 2
# SPDX identifiers that suit data, and that both CITATION.cff and Zenodo know.
LICENCES = (
    *("CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-NC-SA-4.0", "CC0-1.0", "ODbL-1.0"),
    *("ODC-By-1.0", "PDDL-1.0", "Apache-2.0", "MIT"),
)


def _licence(text: str) -> str:
    for name in LICENCES:
        if re.sub(r"\W", "", name.lower()) == re.sub(r"\W", "", text.lower()):
            return name
    raise ValueError(f'unknown licence "{text}". Choose from {", ".join(LICENCES)}.')


def _identifier(noun: str, pattern: str, example: str) -> Callable[[str], str]:
    def bare(text: str) -> str:
        found = re.fullmatch(rf"(?:https?://[a-z.]+\.org/|doi:)?({pattern})", text, re.ASCII)
        if text and not found:
            raise ValueError(f'"{text}" is not {noun}. Write it like {example}, or leave it empty.')
        return found[1] if found else ""

    return bare


Line = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
Doi = Annotated[
    str, AfterValidator(_identifier("a DOI", r"10\.\d{4,9}/[\w:/;.()\[\]-]+", "10.NNNN/NAME"))
]
Orcid = Annotated[
    str, AfterValidator(_identifier("an ORCID", r"(?:\d{4}-){3}\d{3}[\dX]", "0000-0000-0000-000X"))
]


class Author(Settings):
    name: Line = Field(min_length=1)
    """`Family, Given` or `Family, Given, Jr.` for a person; any other name is kept whole."""
    affiliation: Line = ""
    orcid: Orcid = ""


class About(Settings):
    title: Line = ""
    authors: Several[
        Annotated[
            Author,
            BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value),
        ]
    ] = []
    licence: Annotated[str, AfterValidator(_licence)] = "CC-BY-4.0"
    doi: Doi = ""
    version: Line = Field(default="1", min_length=1)


class Description(Settings):
    """dataset.json: with the raw runs and published figures, all that the rest is derived from."""

    format: int
    software_version: str
    about: About
