"""A script or a tarball that measures with no computer attached.

The same inputs give the same bytes. The device draws the seed that names and orders a measurement.
"""

import gzip
import hashlib
import io
import shlex
import tarfile
from dataclasses import replace
from pathlib import Path

from cipherclock.build import android
from cipherclock.build.payload import Payload
from cipherclock.build.programs import RUNNER
from cipherclock.common import files, resources
from cipherclock.common.console import duration, warn
from cipherclock.common.errors import InputError
from cipherclock.device.job import steps
from cipherclock.device.job.surroundings import CHANGES_SCRIPT
from cipherclock.plan import plan, rounds
from cipherclock.plan.planned import Planned
from cipherclock.plan.suite import Suite
from cipherclock.raw import facts
from cipherclock.raw.schema import Route

# Which of these the device is, only run.sh can tell. The number is Android's API level.
# The last stands for all that run Java; one too old for fixed performance mode refuses it.
_SYSTEMS = {"linux": 0, "old-android": android.MIN_SDK - 1, "android": plan.FIXED_PERFORMANCE_SDK}
_SCRIPTS = resources.PAYLOAD_SOURCES / "bundle"
# runner/shuffle.c puts the device's seed in place of both numbers.
_CAMPAIGN, _SEED = "bundle-0", 0
_NO_JVM = "this bundle is for phones; one made with --jvm also runs Java on Linux"


def is_script(out: Path) -> bool:
    return out.suffix.lower() == ".sh"


def write(suite: Suite, abi: str, programs: Payload, out: Path, with_jvm: bool = False) -> None:
    """Write the bundle. The jars for a desktop JVM are large, so a phone's ABI goes without."""
    if any("each" in group.cores for group in suite.groups()):
        cause = "`cores: each` needs the device at hand"
        remedy = "Name its clusters instead, like cpu0-3; `cipherclock devices` shows them."
        raise InputError("the suite", cause, remedy)
    if suite.precision:
        warn("a bundle has fixed rounds, so `precision` adds none; raise --rounds instead")
    runner = programs.runner(abi)
    texts = set(programs.program(abi, RUNNER, Route.NATIVE).licences)
    needed, contents = {runner}, {}
    for system, android_sdk in _SYSTEMS.items():
        planned = plan.for_device(suite, facts.expected(abi, android_sdk))
        if not with_jvm and abi != "x86_64":
            planned = list(map(_without_jvm, planned))
        scheduled = steps.schedule(rounds.of(planned, suite.rounds), programs, abi, str(_SEED))
        texts.update(*(step.program.licences for step in scheduled if step.program))
        needed |= steps.needed_files(scheduled)
        contents[f"steps/{system}"] = steps.render(
            scheduled, suite, _CAMPAIGN, _SEED, is_android=bool(android_sdk), is_movable=True
        )
    # The steps name every other program by its hash.
    digest = hashlib.sha256(b"".join([runner.sha256.encode(), *contents.values()]))
    settings = {
        "BUNDLE": digest.hexdigest()[:8],
        "RUNNER": runner.on_device,
        "ABI": abi,
        "ESTIMATE": duration(steps.estimate_s(scheduled, suite, is_android=True)),
    }
    contents["bundle.txt"] = "".join(
        f"{name}={shlex.quote(value)}\n" for name, value in settings.items()
    ).encode()
    contents["run.sh"] = (_SCRIPTS / "run.sh").read_bytes()
    contents[CHANGES_SCRIPT.name] = CHANGES_SCRIPT.read_bytes()
    contents |= {each.on_device: each.path.read_bytes() for each in needed}
    contents |= {each.name: each.path.read_bytes() for each in texts}
    tarball = _tarball(contents)
    files.write_atomically(out, _unpacker(tarball) + tarball if is_script(out) else tarball)


def _without_jvm(planned: Planned) -> Planned:
    is_ruled_out = planned.series.route == Route.JVM and not planned.unsupported
    return replace(planned, unsupported=_NO_JVM) if is_ruled_out else planned


def _unpacker(tarball: bytes) -> bytes:
    script = (_SCRIPTS / "unpack.sh").read_text("utf-8")
    md5 = hashlib.md5(tarball, usedforsecurity=False).hexdigest()
    return script.replace("@LINE@", str(script.count("\n") + 1)).replace("@MD5@", md5).encode()


def _tarball(contents: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    # The oldest format, for the tar of old phones.
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in sorted(contents.items()):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755 if name == "run.sh" else 0o644
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), compresslevel=6, mtime=0)
