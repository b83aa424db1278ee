"""A suite's job for the runner, on the emulated machine or on this one, and its tables."""

from pathlib import Path

from cipherclock.build import native, toolchain
from cipherclock.build.payload import Payload
from cipherclock.device.job import steps
from cipherclock.plan import plan, rounds
from cipherclock.plan.suite import Suite
from cipherclock.raw import facts
from cipherclock.tidy import tidy

BRIEF = {"samples": 3, "batch_ms": 1, "warmup_ms": 0, "deadline_s": 600}


def programs(abi, libraries):
    """The files of a runner's root, by their paths in it."""
    payload = Payload()
    files = [payload.program(abi, name, "native").files[0] for name in libraries]
    source = Path(__file__).with_name("filtered.c")
    return {
        "runner": payload.runner(abi).path,
        "filtered": native.executable("filtered", toolchain.zig(abi), [source], None),
        **{each.on_device: each.path for each in files},
    }


def steps_of(abi, *cases, **settings):
    usual = {"rounds": 1, "protocol": {"native": BRIEF}, "sensors": {"probe_s": 0.01}}
    suite = Suite.model_validate({**usual, "cases": list(cases), **settings})
    planned = plan.for_device(suite, facts.expected(abi, 0))
    scheduled = steps.schedule(rounds.of(planned, suite.rounds), Payload(), abi, "1")
    return steps.render(scheduled, suite, "test", 1)


def run(machine, abi, job, before="", meanwhile=":", prefix=""):
    """Runs it as adb's user in a new job folder, and returns the journal.

    The scripts `before` and `meanwhile` run as root, in the runner's root.
    """
    machine.run(f"cd /{abi}; rm -rf job start-temperatures; mkdir job; chown shell . job")
    machine.write(f"/{abi}/job/steps", job)
    runner = f"su shell -c 'cd /{abi} && {prefix} ./runner . run job'"
    machine.run(f"cd /{abi}\n{before}\n(hurry; {meanwhile}) &\n{runner}\nkill $! || :")
    return machine.read(f"/{abi}/job/journal.jsonl")


def tables(journal, folder):
    (folder / "run.jsonl").write_bytes(journal)
    return tidy.load([folder / "run.jsonl"])
