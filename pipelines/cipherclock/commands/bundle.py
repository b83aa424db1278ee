"""A tarball that measures with `sh run.sh`, with no computer attached."""

import gzip
import io
import secrets
import shlex
import tarfile
from pathlib import Path

from cipherclock.build import android
from cipherclock.build.payload import Payload
from cipherclock.common import files, resources
from cipherclock.common.console import duration, warn
from cipherclock.common.errors import InputError
from cipherclock.device.job import steps
from cipherclock.device.job.surroundings import CHANGES_SCRIPT
from cipherclock.plan import plan, rounds
from cipherclock.plan.suite import Suite
from cipherclock.raw import facts

# Which of these the device is, only run.sh can tell. The number is Android's API level.
# The last stands for all that run Java; one too old for fixed performance mode refuses it.
_SYSTEMS = {"linux": 0, "old-android": android.MIN_SDK - 1, "android": plan.FIXED_PERFORMANCE_SDK}


def write(suite: Suite, abi: str, programs: Payload, out: Path) -> None:
    if any("each" in group.cores for group in suite.groups()):
        cause = "`cores: each` needs the device at hand"
        remedy = "Name its clusters instead, like cpu0-3; `cipherclock devices` shows them."
        raise InputError("the suite", cause, remedy)
    if suite.precision:
        warn("a bundle has fixed rounds, so `precision` adds none; raise --rounds instead")
    bundle_id, seed = secrets.token_hex(4), secrets.randbits(31)
    runner = programs.runner(abi)
    needed, contents = {runner}, {}
    for system, android_sdk in _SYSTEMS.items():
        planned = plan.for_device(suite, facts.expected(abi, android_sdk))
        scheduled = steps.schedule(rounds.of(planned, suite.rounds), programs, abi, str(seed))
        needed |= steps.needed_files(scheduled)
        contents[f"steps/{system}"] = steps.render(
            scheduled, suite, f"bundle-{bundle_id}", seed, is_android=bool(android_sdk)
        )
    estimate_s = sum(
        step.planned.estimate_s(size) for step in scheduled for size in step.sizes_bytes
    )
    settings = {
        "BUNDLE": bundle_id,
        "RUNNER": runner.on_device,
        "ABI": abi,
        "ESTIMATE": duration(estimate_s),
    }
    contents["bundle.txt"] = "".join(
        f"{name}={shlex.quote(value)}\n" for name, value in settings.items()
    ).encode()
    contents["run.sh"] = (resources.PAYLOAD_SOURCES / "bundle/run.sh").read_bytes()
    contents[CHANGES_SCRIPT.name] = CHANGES_SCRIPT.read_bytes()
    contents |= {each.on_device: each.path.read_bytes() for each in needed}
    files.write_atomically(out, _tarball(contents))


def _tarball(contents: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    # The oldest format, for the tar of old phones.
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in sorted(contents.items()):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755 if name == "run.sh" else 0o644
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), compresslevel=6, mtime=0)
