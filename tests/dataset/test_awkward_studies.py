"""A study with awkward imports and a wrong clock still gets a true dataset."""

import re

import pandas as pd
import pytest
import yaml

import cipherstats
from cipherclock.dataset.about import About
from cipherclock.dataset.package import Citation
from cipherclock.dataset.verify import verify
from cipherclock.raw import archive
from cipherclock.tidy import dates
from dataset.fixtures import FORMAT_1, pack

HEADER = "device,library,algorithm,operation,size_bytes,launch,time_ns\n"
IMPORTS = {"pi": "first", "pi.csv": "second", "PI.csv": "=third", "again.csv": "first"}
DAY_S, NOON_S = 86_400, 1_800_014_400


@pytest.fixture(scope="module")
def unzipped(tmp_path_factory):
    study = tmp_path_factory.mktemp("awkward")
    runs = (FORMAT_1 / "host.jsonl").read_text()
    in_2100 = re.sub(r'("launch".*?"unix_time_s":)\d+', r"\g<1>4102444800", runs, count=1)
    raw = {"host.jsonl": in_2100} | {
        f"imports/{name}": f"{HEADER}{device},openssl,md5,hash,16,1,100\n"
        for name, device in IMPORTS.items()
    }
    raw["imports/a\\b.jsonl"] = re.sub('"run":"....', '"run":"0000', runs)
    return archive.unpack(pack(study, raw), study / "unzipped")


@pytest.mark.exhaustive
def test_it_verifies(unzipped):
    assert verify(unzipped).endswith("tables follow from the raw runs.")


@pytest.mark.exhaustive
def test_every_import_is_there_under_its_own_name(unzipped):
    samples = pd.read_parquet(unzipped / "data/tidy/samples.parquet")
    assert set(samples.query("kind == 'imported'")["device"]) == set(IMPORTS.values())


@pytest.mark.exhaustive
def test_no_cell_of_any_csv_is_a_formula(unzipped):
    for path in unzipped.rglob("*.csv"):
        assert not re.search(r'(^|,)"?=', path.read_text(), re.M), path


@pytest.mark.exhaustive
def test_the_loader_keeps_every_case_and_name(unzipped):
    summary = cipherstats.read_csv(unzipped / "results/tables/summary.csv")
    assert summary.groupby([*cipherstats.KEY, "size_bytes"]).ngroups == len(summary)
    assert "=third" in set(summary["device"])
    assert summary["time_ns_low"].isna().any()


@pytest.mark.exhaustive
def test_one_wrong_reading_does_not_date_it(unzipped):
    assert yaml.safe_load((unzipped / "CITATION.cff").read_text())["date-released"] < "2070"
    assert "clock that cannot be right: 1." in (unzipped / "METHODS.md").read_text()


@pytest.mark.parametrize(
    ("further_s", "last"),
    [
        ([0, 2**62], "2027-01-15"),
        ([NOON_S + 90 * DAY_S], "2027-01-15"),
        ([NOON_S + 900 * DAY_S, NOON_S + 900 * DAY_S + 1], "2027-01-15"),
        ([NOON_S + 90 * DAY_S, NOON_S + 90 * DAY_S + 1], "2027-04-15"),
    ],
)
def test_a_resumed_campaign_is_told_from_a_wrong_clock(further_s, last):
    cases = pd.DataFrame({"campaign": "a", "unix_time_s": [*range(NOON_S, NOON_S + 5), *further_s]})
    assert dates.span(cases) == ["2027-01-15", last]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("King, Martin, Jr.", "King, Jr., Martin"),
        ("King, III, Martin", "King, III, Martin"),
        ("Office of Codes, Keys, Locks, and Bolts", "{Office of Codes, Keys, Locks, and Bolts}"),
        ("Codes, Keys, Locks", "{Codes, Keys, Locks}"),
        ("Trial AND Error, Ann", "{Trial AND Error}, Ann"),
        ("Lab,", "{Lab,}"),
        ("Müller, Zoë", "Müller, Zoë"),
    ],
)
def test_bibtex_gets_each_name_as_one_name(name, written):
    assert f"author = {{{written}}},\n" in Citation(About(authors=[name]), "", "", "").bibtex()


def test_bibtex_keeps_from_pdflatex_what_would_stop_it():
    written = Citation(About(title="a ≥ 暗号 🔒"), "", "", "").bibtex()
    assert written.startswith("% For LuaLaTeX or XeLaTeX")
    assert r"a \ensuremath{\geq} {\ifdefined\Umathchar 暗号\else[U+6697][U+53F7]\fi}" in written
    assert re.sub(r"\\Umathchar .*?\\else", "", written).isascii()
