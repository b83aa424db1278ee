"""Lets a library that was built with the NDK for x86-64 load on glibc, unchanged.

This is not bionic. Each function that the library imports is passed on to glibc's, which is enough
for a library that shares no structure with the C library whose layout differs.
"""

import subprocess

from elftools.elf.elffile import ELFFile

import needs

_IN_GLIBC = {"__errno": "__errno_location", "__strlen_chk": "strlen"}
# What glibc lacks, or numbers in another way.
_OWN = {
    "__assert2": "void own___assert2(void) { __builtin_trap(); }",
    "__sF": "char own___sF[3 * 152];",
    "android_set_abort_message": "void own_android_set_abort_message(void) {}",
    "sysconf": "long own_sysconf(int name) { return name == 39 || name == 40 ? 4096 : -1; }",
}


def write_stand_ins(library, folder):
    """Writes the libc.so, libm.so and libdl.so that `library` needs. ART has a liblog.so."""
    needs.installed("gcc")
    folder.mkdir(parents=True, exist_ok=True)
    code = []
    for name in _imports(library):
        jump = f".text; .globl own_{name}; own_{name}: jmp {_IN_GLIBC.get(name, name)}@PLT"
        code.append(_OWN.get(name, f'__asm__("{jump}");'))
        # With one @, only a reference that asks for bionic's version gets it.
        code.append(f'__asm__(".symver own_{name}, {name}@LIBC");')
    (folder / "versions").write_text("LIBC {};")
    for name, source in {"libc.so": "\n".join(code), "libm.so": "", "libdl.so": ""}.items():
        link = f"-Wl,-soname,{name},--version-script,versions,--no-as-needed"
        gcc = ["gcc", "-shared", "-fPIC", "-nostartfiles", "-xc", "-", link, "-lm", "-o", name]
        subprocess.run(gcc, input=source, text=True, cwd=folder, check=True)


def _imports(library):
    elf = ELFFile(library)
    versions = elf.get_section_by_name(".gnu.version")
    return [
        symbol.name
        for at, symbol in enumerate(elf.get_section_by_name(".dynsym").iter_symbols())
        if symbol["st_shndx"] == "SHN_UNDEF" and isinstance(versions.get_symbol(at)["ndx"], int)
    ]
