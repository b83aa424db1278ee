"""The section `own_libraries` of a suite: the names that it adds, and where they cannot run."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from cipherclock import catalogue
from cipherclock.build import jni, programs
from cipherclock.build.own.library import OwnLibrary
from cipherclock.raw.schema import Route

_MOST_LIBRARIES = 100


def new_name(text: str) -> str:
    # It becomes part of a file's name, and of an app's.
    if not re.fullmatch("[a-z][a-z0-9-]{0,31}", text):
        raise ValueError(
            f'"{text:.80}" cannot name a library. '
            "Use a letter and then up to 31 letters, digits and hyphens."
        )
    if taken := catalogue.libraries.find(text) or text * (text in (jni.LIBRARY, programs.RUNNER)):
        raise ValueError(f'"{text}" already names cipherclock\'s {taken}. Choose another name.')
    return text


Section = Annotated[
    dict[Annotated[str, AfterValidator(new_name)], OwnLibrary], Field(max_length=_MOST_LIBRARIES)
]


def require(text: str, own: Iterable[str]) -> str:
    """The name of a built-in library or of one of these, however it is spelt."""
    if not (names := dict.fromkeys(own, ())):
        return catalogue.libraries.require(text)
    aliases = {name: each.aliases for name, each in catalogue.LIBRARIES.items()}
    return text if text in names else catalogue.Spellings("library", aliases | names).require(text)


def _known(text: str, info: ValidationInfo) -> str:
    return require(text, (info.context or {}).get("own_libraries", ()))


LibraryName = Annotated[str, AfterValidator(_known)]


def obstacle(library: OwnLibrary, route: Route, abi: str) -> str:
    """With no `abi`, the device is not yet known."""
    if abi and library.archives and abi not in library.archives:
        return f"the suite gives it no archive for {abi}"
    if library.traits.part_of_android and route != Route.JVM:
        return f"Android has its own {library.base}. For its aar, give `provider` and no `from`"
    return ""
