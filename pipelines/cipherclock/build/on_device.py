"""Compiles on the device, with Termux's clang, against the libraries that Termux packages."""

import secrets
from pathlib import Path

from cipherclock.build import native
from cipherclock.build.cache import cached
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.targets.base import Target

_FLAGS = ("-O2", "-D_GNU_SOURCE", "-s")
_DEADLINE_S = 900
# For each program, the Termux package that it needs and how to link it.
_PACKAGES: dict[str, tuple[str, tuple[str, ...]]] = {
    "runner": ("clang", ()),
    "cryptopp": ("cryptopp", ("-lcryptopp", "-lc++_shared")),
    "libsodium": ("libsodium", ("-lsodium",)),
    "mbedtls": ("mbedtls", ("-lmbedcrypto",)),
    "openssl": ("openssl", ("-lcrypto",)),
    "wolfcrypt": ("libwolfssl", ("-lwolfssl",)),
}
_HASH_LIBRARY = (
    'file=$(clang -print-file-name="$0"); [ -f "$file" ] || file=$PREFIX/lib/$0; sha256sum <"$file"'
)


def build(name: str, target: Target, root: str) -> tuple[Path, str]:
    """Brings the executable back, so that it is hashed and pushed like any other."""
    if name not in _PACKAGES:
        cause = f"Termux has no package of {name}"
        remedy = "Leave it out of the suite, or choose the compiler zig."
        raise InputError("the compiler termux", cause, remedy)
    package, linked = _PACKAGES[name]
    own = native.runner_sources() if name == "runner" else native.own_sources(name)
    answer = target.run(["clang", "--version"])
    if answer.status != 0:
        raise CipherclockError(
            target.label, "it has no clang", "In Termux, run `pkg install clang`."
        )
    version = answer.stdout.decode(errors="replace").partition("\n")[0].strip()

    if linked:
        # The code that is measured lies in the package, so an upgrade must make another program.
        linked = (*linked, f"-Wl,--build-id=0x{_library_sha256(linked[0], package, target)}")

    def make(out: Path, _: Path) -> None:
        say(f"{target.label}: compiling {name}")
        folder = f"{root}/build-{secrets.token_hex(4)}"
        target.run(["mkdir", "-p", folder])
        try:
            for path in own:
                target.put(path, f"{folder}/{path.name}")
            units = [path.name for path in own if path.suffix != ".h"]
            in_folder = ["sh", "-c", 'cd "$0" && exec "$@"', folder]
            done = target.run(
                [*in_folder, "clang", *_FLAGS, *units, *linked, "-o", name], _DEADLINE_S
            )
            if done.status != 0:
                cause = f"{name} did not compile"
                remedy = f"In Termux, run `pkg install {package}`.\n{done.complaint}"
                raise CipherclockError(target.label, cause, remedy)
            (out / name).write_bytes(target.get(f"{folder}/{name}"))
        finally:
            target.run(["rm", "-rf", folder])

    # Each device has its own versions of the packages.
    executable = (
        cached(f"{name}-on-device", [*own, _FLAGS, linked, version, target.label, root], make)
        / name
    )
    return executable, f"{version} {' '.join(_FLAGS)}, on the device, with its package {package}"


def _library_sha256(link_flag: str, package: str, target: Target) -> str:
    name = f"lib{link_flag.removeprefix('-l')}.so"
    summed = target.run(["sh", "-c", _HASH_LIBRARY, name])
    if summed.status != 0:
        raise CipherclockError(
            target.label, f"it has no {name}", f"In Termux, run `pkg install {package}`."
        )
    return summed.stdout[:64].decode()
