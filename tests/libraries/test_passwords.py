"""Argon2id's costs in a suite."""

import pytest

from cipherclock.catalogue.argon2 import Costs
from cipherclock.common.errors import InputError
from cipherclock.plan import plan, suite_file
from payloads import command, measure, select


def load(tmp_path, text):
    (tmp_path / "suite.yaml").write_text(text)
    return suite_file.load(str(tmp_path / "suite.yaml"))


def test_each_combination_is_a_series_whose_variant_names_its_costs(tmp_path):
    costs = "argon2: {memory: [19MiB, 1000KiB], passes: [2, 3], lanes: 4}"
    suite = load(tmp_path, f"cases: {{libraries: openssl, algorithms: [argon2id, md5], {costs}}}")
    planned = {each.series.variant: each.algorithm for each in plan.for_device(suite, None)}
    assert planned.pop("").name == "md5"
    assert set(planned) == {f"m={m} t={t} p=4" for m in ("19MiB", "1000KiB") for t in (2, 3)}
    for variant, algorithm in planned.items():
        assert Costs.named_in(variant) == (algorithm.memory_kib, algorithm.passes, algorithm.lanes)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("cases: {algorithms: argon2id, iterations: 3}", "Write `argon2: {passes: 3}`"),
        ("iterations: 3\ncases: {algorithms: md5}", '"iterations" is a setting of pbe'),
        ("cases: {algorithms: sha-256, argon2: {passes: 3}}", "of argon2id, and not of sha-256"),
        ("cases: {algorithms: aes-128-ctr, associated_bytes: 13}", "is a setting of AEADs"),
        ("cases: {algorithms: argon2id, argon2: {memory: 19456}}", "from 128KiB to 1GiB"),
        ("cases: {algorithms: argon2id, argon2: {time: 3}}", "time"),
    ],
)
def test_a_setting_that_the_algorithm_does_not_have_is_refused(tmp_path, text, said):
    with pytest.raises(InputError) as raised:
        load(tmp_path, text)
    assert said in str(raised.value)


@pytest.mark.parametrize("library", ["openssl", "wolfcrypt", "libsodium", "bouncycastle"])
def test_a_library_gives_the_host_s_answer_at_each_of_the_costs(library, tmp_path):
    plans = select(library, "argon2id", argon2={"memory": "256KiB", "passes": 3, "lanes": [1, 4]})
    cases = {each["variant"]: each["status"] for each in measure(command(library), plans, tmp_path)}
    with_lanes = "unsupported" if library == "libsodium" else "measured"
    assert cases == {"m=256KiB t=3": "measured", "m=256KiB t=3 p=4": with_lanes}
