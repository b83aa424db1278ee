"""The order that a device gives to a bundle's steps."""

import json
import re
import subprocess
from collections import Counter

import pytest

from cipherclock.build.payload import Payload
from cipherclock.common.abi import host_abi
from cipherclock.device.job import steps
from cipherclock.plan import plan, rounds, suite_file

SUITE = """\
rounds: 2
cases:
  - {libraries: mbedtls, algorithms: [md5, sha-256, aes-128-gcm, aes-128-ofb], sizes: 16}
  - {libraries: mbedtls, algorithms: aes-128-cbc, sizes: 17}
  - {experiment: soak, libraries: mbedtls, algorithms: sha-1, sizes: 16}
"""


def shuffle(template, seed):
    command = [Payload().runner(host_abi()).path, ".", "shuffle", str(seed)]
    return subprocess.run(command, input=template, capture_output=True)


def places(rendered):
    """What must stay at each place: the waits, and the round, order and experiment of launches."""
    found = []
    for verb, note, *rest in (line.split("\t") for line in rendered.decode().splitlines()[1:]):
        if verb == "launch":
            members = json.loads(f"{{{note}}}")
            place = (members["round"], members["order"], members.get("experiment"))
            found += [place] * (place not in found)
        elif verb != "turns":
            found.append((verb, note, *rest))
    return found


def launches(rendered):
    return re.findall(rb"(?m)^(?:launch|turns).*", re.sub(rb'"order":\d+', b"", rendered))


def test_only_the_order_of_like_launches_within_a_round_changes(tmp_path):
    (tmp_path / "suite.yaml").write_text(SUITE)
    suite = suite_file.load(str(tmp_path / "suite.yaml"))
    due = rounds.of(plan.for_device(suite, None), suite.rounds)
    scheduled = steps.schedule(due, Payload(), host_abi(), "0")
    plain = steps.render(scheduled, suite, "bundle-0", 0)
    template = steps.render(scheduled, suite, "bundle-0", 0, is_movable=True)

    one, again, other = (
        shuffle(template, seed).stdout for seed in (4_000_000_000, 4_000_000_000, 2)
    )
    assert one == again
    assert (
        one.splitlines()[0] == steps.render([], suite, "bundle-4000000000", 4_000_000_000).strip()
    )
    assert places(one) == places(other) == places(plain)
    assert launches(one) != launches(other)
    assert Counter(launches(one)) == Counter(launches(other)) == Counter(launches(plain))


def test_every_order_is_as_likely():
    moved = "".join(f"movable\t{at // 3}\t0\t1\n{'abc'[at % 3]}\n" for at in range(3 * 6000))
    shuffled = shuffle(f'job\t"campaign":"bundle-0","seed":0\n{moved}'.encode(), 1).stdout
    counts = Counter(re.findall(b"...", b"".join(shuffled.splitlines()[1:])))
    assert len(counts) == 6
    # The standard deviation of each count is 29.
    assert all(abs(count - 1000) < 120 for count in counts.values())


@pytest.mark.parametrize(
    "tail", ["movable\t0\t0\t2\na\n", "movable\t0\t0\t-1\n", "movable\t9\t0\t1\na\n"]
)
def test_damaged_steps_are_refused(tail):
    done = shuffle(f'job\t"campaign":"bundle-0","seed":0\n{tail}'.encode(), 1)
    assert done.returncode == 1
    assert b"damaged" in done.stderr
