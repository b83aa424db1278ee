"""No measurement is given to another device, system, version or campaign."""

import json
import re
import shutil

import pytest

from cipherclock.tidy import runs
from study import CASES

pytestmark = pytest.mark.slow


def rewrite(path, *changes, to=None):
    content = path.read_text()
    for pattern, new in changes:
        content, count = re.subn(pattern, new, content)
        assert count
    (to or path).write_text(content)
    return to or path


OTHER_CPU = (r'"cpuinfo":\[', '"cpuinfo":["model name: Other","Hardware: Other",')
OTHER_RUN = (r'"run":"[0-9a-f]{8}', '"run":"00000000')
OTHER_CAMPAIGN = ('"campaign":"test"', '"campaign":"later"')


@pytest.fixture
def raw(study):
    study.run()
    [path] = study.folder.glob("data/raw/*.jsonl")
    return path


def test_a_machine_with_the_id_of_another_is_refused_until_the_id_goes(study, faults, raw):
    raw.unlink()
    rewrite(next(study.store.glob("test/*.jsonl")), OTHER_CPU)
    study.configure(name="second")
    printed = study.run(status=1)
    assert 'and was "Other"' in printed
    assert f"Delete {faults.root}/id" in printed
    assert faults.cases_begun() == CASES
    (faults.root / "id").unlink()
    study.run()


def test_pulled_runs_of_another_machine_under_one_id_are_refused(study, raw):
    rewrite(raw, OTHER_CPU, OTHER_RUN)
    assert "the id of another device" in study.run(status=1)
    assert study.stored_cases() == CASES


def test_ids_that_share_their_first_digits_stay_two_devices(study, raw):
    own_id = json.loads(raw.read_text().splitlines()[0])["device"]["id"]
    twin_id = own_id[:6] + "0" * 10
    rewrite(raw, (own_id, twin_id), OTHER_RUN, to=raw.with_name("twin.jsonl"))
    study.run()
    study.assert_complete(devices=2)
    assert set(study.exported().devices["device"]) == {f"host-{own_id}", f"host-{twin_id}"}


@pytest.mark.parametrize("campaign", [[], [OTHER_CAMPAIGN]], ids=["resumed", "later"])
@pytest.mark.parametrize(
    ("change", "warning"),
    [
        (('"kernel":"', '"kernel":"9.'), "different systems"),
        (OTHER_CPU, "different systems"),
        (('"library_version":"', '"library_version":"9.'), "different library versions"),
        (('"check":', '"runtime":"another","check":'), "different library versions"),
    ],
)
def test_unlike_runs_are_kept_apart(raw, tmp_path, capsys, change, warning, campaign):
    other = rewrite(raw, change, OTHER_RUN, *campaign, to=tmp_path / "other.jsonl")
    read = runs.read([raw, other])
    assert warning in capsys.readouterr().err
    per_case = read.cases.groupby(["device", "algorithm", "variant", "size_bytes"]).size()
    assert list(per_case) == [3] * 12
    assert list(read.devices["device"]) == list(read.cases["device"].unique())
    assert len(read.devices) == 1
    if "kernel" in change[0]:
        assert read.experiments["campaigns"]["system"].nunique() == 2
        apart = "campaign: later" if campaign else "campaign: test (2)"
        assert set(read.cases["variant"]) == {"default", apart}
        other.write_text(raw.read_text() + other.read_text())
        apart = "campaign: later" if campaign else "system: 2"
        assert set(runs.read([other]).cases["variant"]) == {"default", apart}


def test_campaigns_are_never_pooled_in_silence(raw, tmp_path, capsys):
    other = rewrite(raw, OTHER_RUN, OTHER_CAMPAIGN, to=tmp_path / "other.jsonl")
    read = runs.read([raw, other])
    assert "test, later have one condition, and so are pooled" in capsys.readouterr().err
    assert len(read.devices) == 1
    assert read.samples["campaign"].value_counts().to_dict() == {"test": 54, "later": 54}


def test_a_colleague_with_another_campaign_name_is_told_the_right_one(study, raw):
    shutil.rmtree(study.store)
    study.configure(name="mine", targets=[])
    assert 'one that has results ("test")' in study.run(status=1)
    study.assert_complete()
