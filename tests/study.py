"""A small study folder, driven through the real commands."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import faulty
from cipherclock.build.payload import Payload
from cipherclock.common import files
from cipherclock.common.abi import host_abi
from cipherclock.targets.host import Host
from cipherclock.tidy import runs

ROOT = Path(__file__).parents[1]
CIPHERCLOCK = [sys.executable, "-m", "cipherclock"]
# 2 algorithms at 3 sizes in 3 rounds. A hash needs one setup per case.
CASES = 18
SUITE = """\
rounds: 3
protocol:
  native: {samples: 3, batch_ms: 0.2, warmup_ms: 0, deadline_s: 600}
cases:
  - {libraries: openssl, algorithms: [md5, sha-256], sizes: [16, 256, 1024]}
"""


def wait_until(condition, process=None):
    """The limit is only there to end a test that would otherwise hang."""
    give_up_s = time.monotonic() + 300
    while not condition():
        assert process is None or process.poll() is None or condition(), process.stderr.read()
        assert time.monotonic() < give_up_s, "it never happened"
        time.sleep(0.02)


class Study:
    def __init__(self, folder, targets=("host",), prefix=()):
        self.folder = folder
        self.prefix = list(prefix)
        self.store = folder.with_name(f"{folder.name}-store")
        self.env = {"CIPHERCLOCK_STORE": str(self.store)}
        self.params = {
            "campaign": {"name": "test", "suite": "suite.yaml", "targets": list(targets)}
        }
        folder.mkdir(exist_ok=True)
        (folder / "suite.yaml").write_text(SUITE)
        self.configure()

    def configure(self, **campaign):
        self.params["campaign"].update(campaign)
        (self.folder / "params.yaml").write_text(json.dumps(self.params, indent=1))

    @classmethod
    def from_init(cls, folder, *options):
        """As `cipherclock init` makes it, with the small suite beside it."""
        subprocess.run([*CIPHERCLOCK, "init", folder, *options], check=True, capture_output=True)
        kept = {path: path.read_bytes() for path in folder.glob("*.yaml")}
        made = cls(folder)
        for path, content in kept.items():
            path.write_bytes(content)
        return made

    def use_faulty_payload(self):
        prebuilt, abi = self.folder.with_name("prebuilt"), host_abi()
        programs = Payload()
        programs.runner(abi)
        programs.program(abi, "openssl", "native")
        programs.write(prebuilt)
        (prebuilt / abi / "openssl").write_bytes(faulty.executable().read_bytes())
        manifest = json.loads((prebuilt / "manifest.json").read_text())
        manifest[f"{abi}/openssl"]["sha256"][f"{abi}/openssl"] = files.sha256(faulty.executable())
        (prebuilt / "manifest.json").write_text(json.dumps(manifest))
        self.params["payload"] = {"path": str(prebuilt)}
        self.configure()
        return self

    def start(self, *command):
        return subprocess.Popen(
            [*self.prefix, *(command or (*CIPHERCLOCK, "stage", "measure"))],
            cwd=self.folder,
            env={
                **os.environ,
                "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
                **self.env,
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *command, status=0):
        """Measures, unless given another command. Returns all that was printed."""
        return finish(self.start(*command), status)

    def stored_cases(self):
        return sum(
            path.read_bytes().count(b'"record":"case"') for path in self.store.glob("*/*.jsonl")
        )

    def exported(self):
        return runs.read(sorted(self.folder.glob("data/raw/*.jsonl")))

    def assert_complete(self, devices=1):
        """Every case is there once per round, measured, on each device."""
        cases = self.exported().cases
        assert list(Counter(cases["device"]).values()) == [CASES] * devices
        assert set(cases["status"]) == {"measured"}
        assert set(cases["launch"]) == {1, 2, 3}
        assert not cases.duplicated(["device", "algorithm", "size_bytes", "launch"]).any()


def finish(process, status=0):
    printed = "".join(process.communicate(timeout=1800))
    assert process.returncode == status, printed
    assert "Traceback" not in printed
    return printed


def of_java_threads(read):
    """What `read` makes of the folder in /proc of each thread of the host's Java payloads."""
    found, root = [], Path(Host().open())
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_java = (folder / "comm").read_text() == "java\n"
            # The runner also starts one to ask for its version.
            is_payload = is_java and b"cipherclock.Main" in (folder / "cmdline").read_bytes()
            if is_payload and (folder / "cwd").resolve() == root:
                found += [read(thread) for thread in folder.glob("task/*")]
    return found


class Faults:
    """Controls the faulty payload in a device's folder."""

    def __init__(self, root=None):
        self.root = Path(root or Host().open())
        self.root.mkdir(parents=True, exist_ok=True)

    def set(self, fault):
        files.write_atomically(self.root / "fault", fault.encode())

    def cases_begun(self):
        counter = self.root / "setups"
        return counter.stat().st_size if counter.exists() else 0
