"""A user's Rust crate as a static archive that holds its adapter."""

import json
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

from cipherclock.build import tools
from cipherclock.build.cache import cached
from cipherclock.build.own import crate
from cipherclock.build.own.library import OwnLibrary
from cipherclock.build.toolchain import Toolchain
from cipherclock.common import resources
from cipherclock.common.console import say
from cipherclock.common.errors import InputError

_ADAPTER = resources.PAYLOAD_SOURCES / "rust" / "adapter.rs"
_MUSL_TARGETS = {
    "arm64-v8a": "aarch64-unknown-linux-musl",
    "armeabi-v7a": "armv7-unknown-linux-musleabihf",
    "x86_64": "x86_64-unknown-linux-musl",
}
_ANDROID_TARGETS = {
    "arm64-v8a": "aarch64-linux-android",
    "armeabi-v7a": "armv7-linux-androideabi",
    "x86_64": "x86_64-linux-android",
}
# Cargo's own for a release. A crate's `[profile.release]` may change them.
_PROFILE = {"opt-level": 3, "lto": False, "codegen-units": 16, "overflow-checks": False}
_MANIFEST = """[package]
name = "cipherclock-adapter"
version = {version}
edition = "2021"
[lib]
path = "adapter.rs"
crate-type = ["staticlib"]
[dependencies]
own = {{ package = {name}, path = {path} }}
[workspace]
"""
_CRATES_IO = "registry+https://github.com/rust-lang/crates.io-index"


def archive(name: str, library: OwnLibrary, toolchain: Toolchain) -> tuple[Path, str]:
    """The archive, and what compiled it."""
    folder = library.cargo
    assert folder
    compiler = tools.run(["rustc", "--version"], folder).partition(" (")[0].strip()
    target = _target(toolchain, folder)
    root = crate.workspace(folder)
    stated = crate.manifest(root).get("profile", {}).get("release", {})
    profile = {key: stated.get(key, usual) for key, usual in _PROFILE.items()}

    def make(out: Path, scratch: Path) -> None:
        say(f"Building {name} with {compiler} for {target}")
        package = _write_wrapper(folder, root, scratch)
        settings = _flat({"profile": {"release": stated | profile | {"panic": "abort"}}})
        settings += _flat({"patch": _anchored(crate.manifest(root).get("patch", {}), root)})
        command = ["cargo", "build", "--release", "--quiet", "--target", target]
        command += (f"--config={each}" for each in settings)
        command += [f"--manifest-path={scratch / crate.MANIFEST}", f"--target-dir={scratch}/out"]
        tools.run(command, folder, _environment(library, toolchain, scratch))
        product = scratch / f"out/{target}/release/libcipherclock_adapter.a"
        _require_all_hashed(library, tools.prerequisites(product.with_suffix(".d")), scratch)
        shutil.copy(product, out / "crate.a")
        (out / "crates.txt").write_text(_used_crates(scratch / crate.LOCK, package), "utf-8")

    inputs = [library.content_sha256, compiler, target, toolchain.description, _ADAPTER, _MANIFEST]
    try:
        built = cached(f"crate-{toolchain.abi}", inputs, make)
    except tools.Failed as failure:
        raise failure.blaming(folder, f"it does not compile for {target}") from None
    flags = [f"{key}={json.dumps(value)}".replace('"', "") for key, value in profile.items()]
    flags += ["(and other flags)"] * bool(library.rustflags)
    crates = (built / "crates.txt").read_text("utf-8")
    return built / "crate.a", f"{compiler} {target} {' '.join(flags)}{crates}"


def _require_all_hashed(library: OwnLibrary, read: list[Path], scratch: Path) -> None:
    """An edit of any other file would go unnoticed, and the earlier build be measured."""
    assert library.cargo
    hashed = {path.resolve() for path in library.tree.values()}
    # A build script may name a whole folder.
    hashed |= {folder for path in hashed for folder in path.parents}
    for path in map(Path.resolve, read):
        # Crates include their README as documentation, and watch git for their version.
        is_no_code = path.suffix == ".md" or ".git" in path.parts or not path.exists()
        if not (is_no_code or path in hashed or path.is_relative_to(scratch.resolve())):
            cause = f"it is built from {path}, which is hidden or outside its folder"
            remedy = "Put a symbolic link to that in the crate's folder, so that edits are noticed."
            raise InputError(library.cargo, cause, remedy)


def _target(toolchain: Toolchain, folder: Path) -> str:
    """Most machines have only the standard library for glibc, whose 64-bit types are musl's too."""
    is_static = "-static" in toolchain.link_flags
    best = (_MUSL_TARGETS if is_static else _ANDROID_TARGETS)[toolchain.abi]
    for target in (best, re.sub("musl$", "gnu", best)):
        printed = tools.run(["rustc", "--print", "target-libdir", "--target", target], folder)
        if Path(printed.strip().rpartition("\n")[2]).is_dir():
            return target
    cause = f"Rust has no standard library for {toolchain.abi}"
    raise InputError(folder, cause, f"Run `rustup target add {best}` there.")


def _write_wrapper(folder: Path, root: Path, scratch: Path) -> str:
    """The crate stays where it is, and nothing is written there. Returns its name."""
    package = crate.manifest(folder).get("package", {})
    if not (name := package.get("name")):
        remedy = "Name the folder of the crate that has the function `setup`."
        raise InputError(folder / crate.MANIFEST, "it has no [package]", remedy)
    if isinstance(version := package.get("version", "0.0.0"), dict):
        version = crate.manifest(root).get("workspace", {}).get("package", {}).get("version", "")
    facts = {"name": name, "version": version, "path": str(folder.resolve())}
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in facts.items()}
    (scratch / crate.MANIFEST).write_text(_MANIFEST.format(**quoted), "utf-8")
    shutil.copyfile(_ADAPTER, scratch / _ADAPTER.name)
    if (root / crate.LOCK).is_file():
        shutil.copyfile(root / crate.LOCK, scratch / crate.LOCK)
    return str(name)


def _anchored(table: dict[str, Any], root: Path) -> dict[str, Any]:
    return {
        key: _anchored(value, root)
        if isinstance(value, dict)
        else str((root / value).resolve())
        if key == "path"
        else value
        for key, value in table.items()
    }


def _flat(table: dict[str, Any], start: str = "") -> list[str]:
    """As `--config` takes them."""
    settings = []
    for key, value in table.items():
        name = start + json.dumps(key)
        is_table = isinstance(value, dict)
        settings += _flat(value, f"{name}.") if is_table else [f"{name}={json.dumps(value)}"]
    return settings


def _environment(library: OwnLibrary, toolchain: Toolchain, scratch: Path) -> dict[str, str]:
    """No flag comes from the user's shell or cargo's settings, and no path reaches the payload."""
    assert library.cargo
    places = [Path.home(), *crate.folders(library.cargo), scratch]
    flags = [*library.rustflags, *(f"--remap-path-prefix={each}=." for each in places)]
    return {
        **toolchain.environment(scratch),
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        # For a crate that compiles C. zig does not know the flags that it would add.
        "CRATE_CC_NO_DEFAULTS": "1",
        **{
            f"TARGET_{name}": f"payload-{tool}"
            for name, tool in (("CC", "cc"), ("CXX", "c++"), ("AR", "ar"))
        },
        **dict.fromkeys(["TARGET_CFLAGS", "TARGET_CXXFLAGS"], "-O2"),
    }


def _used_crates(lock: Path, name: str) -> str:
    """The public crates that it names, in the versions that were built."""
    packages = tomllib.loads(lock.read_text("utf-8"))["package"]
    own = next(each for each in packages if each["name"] == name and "source" not in each)
    named = {*own.get("dependencies", ())}
    public = (
        (each["name"], each["version"]) for each in packages if each.get("source") == _CRATES_IO
    )
    used = [f"{each} {version}" for each, version in public if named & {each, f"{each} {version}"}]
    return f" with {', '.join(used)}" * bool(used)
