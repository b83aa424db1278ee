"""What only its makers can say about a dataset: the `dataset` section of params.yaml.

dataset.json has that, and all else that does not follow from the raw runs.
"""

import json
import re
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from cipherclock.common import text
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.common.yaml_file import Settings, Several

FORMAT = 2
NAME = "dataset.json"
STUDY = "study"
"""The folder with what a dataset holds of its study."""
# No hidden file, by which a dataset could configure git or DVC.
_PART = r"[^./\\\x00-\x1f][^/\\\x00-\x1f]*"
STUDY_FILE = (
    rf"params\.yaml|requirements\.txt|suite(-[0-9]+)?\.yaml"
    rf"|notebooks/{_PART}\.py|notebooks/shared(/{_PART})+"
)
# With no user, password or port.
_ADDRESS = r"https?://[\w-]+(\.[\w-]+)+(/[\w/:;.,()~%#?&=+@-]*)?"
_DOI = r"10\.\d{4,9}/[\w:/;.()\[\]-]+"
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


def _link(words: str) -> str:
    if doi := re.fullmatch(rf"(?:https?://(?:dx\.)?doi\.org/|doi:)?({_DOI})", words, re.ASCII):
        return f"https://doi.org/{doi[1]}"
    if words and not re.fullmatch(_ADDRESS, words, re.ASCII):
        raise ValueError("this is not a public link. Write a DOI, or https://HOST/PATH.")
    return words


def _keywords(words: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (part.strip() for w in words for part in w.split(",")))))


Link = Annotated[str, AfterValidator(_link)]
Line = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
Doi = Annotated[str, AfterValidator(_identifier("a DOI", _DOI, "10.NNNN/NAME"))]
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
    description: Line = ""
    keywords: Annotated[Several[Line], AfterValidator(_keywords)] = []
    paper: Link = ""
    code: Link = ""
    authors: Several[
        Annotated[
            Author,
            BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value),
        ]
    ] = []
    licence: Annotated[str, AfterValidator(_licence)] = "CC-BY-4.0"
    doi: Doi = ""
    version: Line = Field(default="1", min_length=1)


class Origin(Settings):
    """What the study knew, and its raw runs do not say."""

    software_commit: str = Field(default="", pattern=r"^([0-9a-f]{40,64}(-dirty)?)?$")
    uses_published: bool = False
    """Whether it holds the figures that other studies printed."""
    notebooks_left_out: int = 0
    program_bytes: dict[str, int] = {}
    """The size of each program that was built, which the advice states."""


class Description(Origin):
    """dataset.json: with the raw runs and study/, all that the rest is derived from."""

    format: int
    software_version: str
    about: About
    study: dict[Annotated[str, Field(pattern=f"^({STUDY_FILE})$")], str] = {}
    """The SHA-256 of each file under study/."""

    @property
    def code(self) -> list[str]:
        """The files of the study that may be run."""
        return [name for name in self.study if name.startswith("notebooks/")]


def read(path: Path, folder: Path, earlier: Iterable[str]) -> Description:
    """Of the dataset at `path`, which was unpacked into `folder`. `earlier` are releases."""
    try:
        if (folder / NAME).stat().st_size > text.MIB:
            raise ValueError
        fields = json.loads((folder / NAME).read_bytes())
        if fields["format"] > FORMAT:
            cause = f"its format is {fields['format']}, and this version reads up to {FORMAT}"
            raise InputError(path, cause, "Upgrade cipherclock.")
        # Before the rest, to which a later version may have added.
        _require_known(path, fields["software_version"], earlier)
        return Description.model_validate(fields | {"format": FORMAT})
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise CipherclockError(
            f"{path}: {NAME}", "missing or damaged", "Download the dataset again."
        ) from None


def _require_known(path: Path, made_by: str, earlier: Iterable[str]) -> None:
    known = [*earlier, metadata.version("cipherclock")]
    if made_by not in known:
        raise InputError(
            path,
            f"it says that cipherclock {made_by!r:.40} made it, and this version can check only "
            f"datasets of {', '.join(known)}",
            "Upgrade cipherclock. If there is no such version, do not rely on the dataset.",
        )
