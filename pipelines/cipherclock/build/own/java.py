"""The Java harness, with a user's provider or adapter, or with another version of a library."""

from pathlib import Path

from cipherclock.build import java, tools
from cipherclock.build.cache import cached
from cipherclock.build.own import aar, origins
from cipherclock.build.own.library import OwnLibrary
from cipherclock.common import text
from cipherclock.common.errors import InputError
from cipherclock.raw.schema import Route

_FLAGS = ("--release", "8", "-g:none", "-encoding", "UTF-8", "-nowarn", "-Xmaxerrs", "3")
# A jar's annotation processors and sources are no part of what is measured.
_ONLY_THIS_FILE = ("-proc:none", "-sourcepath", "")
_FOR_PROVIDER = """package cipherclock;

final class OwnAdapter extends Jca {{
  private static final java.security.Provider PROVIDER = new {provider}();

  OwnAdapter() throws Unsupported {{
    super(Unloadable.unlessHidden(PROVIDER));
  }}
}}
"""
_REFUSING = """package cipherclock;

final class {name} extends Unloadable {{
  {name}() {{
    super({reason});
  }}
}}
"""


def files(
    name: str, library: OwnLibrary, route: Route, abi: str
) -> tuple[list[Path], dict[str, Path]]:
    """The harness with its adapter and then the library's jars; and its native libraries."""
    fetched = [origins.in_registry(name, library).fetch()] if library.maven else []
    archives = [*fetched, *library.jar]
    found = aar.contents(archives)
    if reason := _obstacle([aar.contents([each]) for each in archives], route, abi):
        # Only the archive can tell, and a plan must not need it. So the program gives the reason.
        adapter = f"{library.adapter_name[0].upper()}{library.adapter_name[1:]}Adapter"
        return [_harness(adapter, _REFUSING.format(name=adapter, reason=reason), [])], {}
    if library.base:
        # Compiled against the built-in version, so a class that this one lacks costs few cases.
        harness = java.harness(library.base)
    else:
        harness = _with_own_adapter(name, library, found.jars)
    return [harness, *found.jars], found.natives.get(abi, {})


def _obstacle(archives: list[aar.Contents], route: Route, abi: str) -> str:
    """The name of a reason in Unloadable.java, if there is one."""
    built_for = [each.natives for each in archives if each.natives]
    if built_for and route == Route.JVM:
        return "ON_A_HOST"
    if any(abi not in each for each in built_for):
        return "OTHER_ABI"
    return ""


def _with_own_adapter(name: str, library: OwnLibrary, own: list[Path]) -> Path:
    if path := library.adapter:
        try:
            return _harness(path.stem, text.read(path), own, path)
        except tools.Failed as failure:
            raise failure.blaming(path, "it does not compile", path.name) from None
    try:
        return _harness("OwnAdapter", _FOR_PROVIDER.format(provider=library.provider), own)
    except tools.Failed as failure:
        cause = f"it has no public provider {library.provider} that is made without arguments"
        place = f"own_libraries.{name}" if library.maven else library.jar[0]
        raise failure.blaming(place, cause) from None


def _harness(adapter: str, source: str, own: list[Path], place: Path | None = None) -> Path:
    """`adapter` is the class that `source` must define."""
    bare = java.harness("platform")

    def make(out: Path, scratch: Path) -> None:
        (scratch / f"{adapter}.java").write_text(source, "utf-8")
        # Copies, since a class path cannot hold every name.
        copies = {f"{number}.jar": jar for number, jar in enumerate([bare, *own])}
        origins.copy(copies, scratch)
        options = [*_FLAGS, *_ONLY_THIS_FILE, "-cp", ":".join(copies), "-d", "."]
        tools.run(["javac", *options, f"{adapter}.java"], scratch)
        added = java.classes_in(scratch)
        if f"cipherclock/{adapter}.class" not in added:
            cause = f"it does not define the class cipherclock.{adapter}"
            raise InputError(place, cause, "Begin it with `package cipherclock;`.")
        java.write_jar(out / "harness.jar", java.entries(bare) | added)

    inputs = [adapter, source, bare, *own, _FLAGS, java.compiler()]
    return cached("own-jar", inputs, make) / "harness.jar"
