"""What `cipherclock devices` found, as one file that names no person, place or particular phone."""

import json
import platform
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from cipherclock.commands.devices.checkup import Checkup
from cipherclock.common import files

# Listed, so that nothing which `Device` gains later is passed on unawares.
_FACTS = ("kind", "maker", "model", "cpu", "abi", "system", "crypto_features", "ram_mib")
# Paths and addresses, which another program's complaint may hold.
_PLACES = r"(?<![\w.])[/~][^\s,;]*/[^\s,;]*|\S+@\S+|\b\d+(\.\d+){3}\b|\b(\w*:){3,}\w+"


def write(checkups: Sequence[Checkup], path: Path) -> None:
    report = {
        "cipherclock": metadata.version("cipherclock"),
        "computer": f"{platform.system()} on {platform.machine()}",
        "python": platform.python_version(),
        "targets": [_of_target(each) for each in checkups],
    }
    files.write_atomically(path, (json.dumps(report, indent=2, ensure_ascii=False) + "\n").encode())


def _of_target(checkup: Checkup) -> dict[str, object]:
    device = checkup.device
    # A label is a serial or an address, perhaps with a user's name.
    words = [checkup.label, *re.split("[:/@]", checkup.label)]
    words += [device.name, device.id] if device else []
    own = [rf"\b{re.escape(each)}\b" for each in words if each not in ("", "adb", "host", "termux")]
    private = re.compile("|".join([re.escape(str(Path.home())) + r"/\S*", _PLACES, *own]))
    facts = {name: getattr(device, name) for name in _FACTS if device}
    return {
        **facts,
        "clusters": [f"{each.core}: {each}" for each in (device.clusters if device else ())],
        "checks": {name: private.sub("[removed]", text) for name, text in checkup.findings.items()},
        "states": {name: state._asdict() for name, state in checkup.states.items()},
    }
