"""How much code an app gains from a library by using one algorithm.

The payload runs the algorithm on this machine, and shows which of the library's functions it calls
or which classes it loads. The size is then that of these alone, built for the device.
"""

import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cipherclock import catalogue
from cipherclock.build import android, java, native, sources, toolchain, tools
from cipherclock.build.cache import cached
from cipherclock.build.toolchain import Toolchain
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import CipherclockError

# Each marks its function as called and jumps to it, with every argument left as it was.
_STUBS = {
    "x86_64": "movb $1, called+{at}(%rip); jmp __real_{name}",
    "arm64-v8a": "adrp x16, called+{at}; mov w17, 1; strb w17, [x16, :lo12:called+{at}]; "
    "b __real_{name}",
}
_TRACER = """#include <stdio.h>
extern FILE *harness_output;
static const char *const names[] = {{{names}}};
__attribute__((visibility("hidden"))) char called[sizeof names / sizeof *names];
__attribute__((destructor)) static void list_called(void) {{
  for (size_t at = 0; at < sizeof called; at++)
    if (called[at]) fprintf(harness_output, "called %s\\n", names[at]);
}}
{stubs}
"""
# The C library is the system's, so calls into it stay open. Pages are not padded.
_LINK = ("-pie", "--gc-sections", "--unresolved-symbols=ignore-all", "--nmagic", "-s", "-e", "0")


def can_trace_calls() -> bool:
    return host_abi() in _STUBS


def of_calls(library: str, chosen: Toolchain, lines: str) -> int:
    """What the linker keeps of the library, given the functions that these launch lines call."""
    archive = native.library(library, chosen, sources.pinned(library)) / "library.a"
    tracer = _tracer(library)

    def size_bytes(scratch: Path) -> int:
        called = re.findall(r"(?m)^called (\w+)$", _output([tracer], lines, library))
        # A macro may stand for another function on another ABI.
        if lacking := set(called) - _functions(archive, called, scratch):
            cause = f"its build for {chosen.abi} lacks {min(lacking)}, which it calls here"
            raise CipherclockError(library, cause, "Leave it out of the experiment code-size.")
        return _link(archive, called, _LINK, scratch).stat().st_size

    return _remembered([tracer, archive.parent.name, lines, _LINK], size_bytes)


def of_classes(library: str, lines: str) -> int:
    """The dex of those of the library's classes that these launch lines load."""
    [jar], harness = java.dependencies(library), java.harness(library)

    def size_bytes(scratch: Path) -> int:
        command = ["java", "-verbose:class", "-cp", f"{harness}:{jar}", "cipherclock.Main"]
        loaded = set(re.findall(r"(\S+) source: ", _output(command, lines, library)))
        used = {
            name: content
            for name, content in java.entries(jar).items()
            if name.removesuffix(".class").replace("/", ".") in loaded
        }
        java.write_jar(scratch / "used.jar", used)
        options: list[str | Path] = ["--min-api", str(android.MIN_SDK), "--classpath", jar]
        return sum(map(len, android.run_d8(scratch / "used.jar", options, scratch).values()))

    return _remembered([harness, str(jar), lines, android.D8_VERSION], size_bytes)


def _remembered(inputs: Sequence[object], size_bytes: Callable[[Path], int]) -> int:
    def make(out: Path, scratch: Path) -> None:
        (out / "bytes").write_text(str(size_bytes(scratch)), encoding="utf-8")

    return int((cached("footprint", inputs, make) / "bytes").read_bytes())


def _output(command: Sequence[str | Path], lines: str, library: str) -> str:
    done = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8")
    if done.returncode:
        cause = f"its payload ended with status {done.returncode} while its code was traced"
        raise CipherclockError(library, cause, done.stderr[-500:])
    return done.stdout


def _tracer(library: str) -> Path:
    """This machine's payload, with a stub before each function that the adapter refers to."""
    host = toolchain.zig(host_abi())
    built, own = native.library(library, host, sources.pinned(library)), native.own_sources(library)

    def make(out: Path, scratch: Path) -> None:
        objects = [scratch / name for name in native.compiled(own, built, host, scratch)]
        wanted = [name for each in objects for name, _, known in _symbols(each) if not known]
        names = sorted(_functions(built / "library.a", wanted, scratch))
        stubs = (
            f'__asm__(".text; .globl __wrap_{name}; __wrap_{name}: {body}");'
            for at, name in enumerate(names)
            for body in [_STUBS[host.abi].format(at=at, name=name)]
        )
        quoted = ", ".join(f'"{name}"' for name in names)
        (scratch / "tracer.c").write_text(
            _TRACER.format(names=quoted, stubs="\n".join(stubs)), encoding="utf-8"
        )
        linker = "payload-c++" if catalogue.LIBRARIES[library].language == "c++" else "payload-cc"
        wraps = (f"-Wl,-wrap,{name}" for name in names)
        env = host.environment(scratch)
        tools.run(["payload-cc", "-O2", "-c", "tracer.c", "-o", "tracer.o"], scratch, env)
        linked: list[str | Path] = [
            *objects,
            "tracer.o",
            built / "library.a",
            *host.link_flags,
            *wraps,
        ]
        tools.run([linker, "-O2", *linked, "-o", out / "tracer"], scratch, env)

    inputs = [*own, str(built), _TRACER, _STUBS, host.description]
    return cached(f"{library}-tracer", inputs, make) / "tracer"


def _functions(archive: Path, wanted: Sequence[str], scratch: Path) -> set[str]:
    """Those of the names that are functions of the archive."""
    joined = _link(archive, wanted, ["-r"], scratch)
    found = {name for name, kind, known in _symbols(joined) if known and kind != "STT_OBJECT"}
    return found & set(wanted)


def _link(archive: Path, roots: Sequence[str], options: Sequence[str], scratch: Path) -> Path:
    zig = toolchain.zig(host_abi()).cc[0]
    tools.run(
        [zig, "ld.lld", *options, *(f"-u{name}" for name in roots), archive, "-o", "linked"],
        scratch,
    )
    return scratch / "linked"


def _symbols(path: Path) -> Iterator[tuple[str, str, bool]]:
    """Each one's name and type, and whether the file defines it."""
    from elftools.elf.elffile import ELFFile

    with path.open("rb") as file:
        table: Any = ELFFile(file).get_section_by_name(".symtab")
        # Local symbols come first, and are most of them.
        for at in range(table["sh_info"], table.num_symbols()):
            each = table.get_symbol(at)
            yield each.name, each["st_info"]["type"], each["st_shndx"] != "SHN_UNDEF"
