"""The report as a reader meets it: from a folder, in Chromium, with the network off."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import needs
from browser import Browser
from cipherclock.common import files
from cipherclock.common.resources import ROOT
from cipherclock.tidy import stage
from cipherstats import read_csv, summarize
from report.study import AWKWARD, campaign, make_study, reported
from stats.simulation import join, simulate

pytestmark = pytest.mark.slow

TAG = '<img src=x onerror="console.error(1)"><a href="x">y</a>'
LONG_TABLE = """\
# %%
import pandas as pd
from cipherstats.page import Page

rows = pd.DataFrame({"name": [f"row {at}" for at in range(450)], "time_ns": range(450, 0, -1)})
Page("mine").table("long", rows.assign(time_ns=rows["time_ns"] * 10.5), "Many rows.")
"""


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def chromium(downloads):
    needs.installed("chromium", "chromedriver")
    with Browser(downloads) as started:
        yield started


@pytest.fixture
def browser(chromium):
    chromium.resize(1280, 900)
    yield chromium
    assert chromium.complaints() == []


@pytest.fixture(scope="module")
def samples():
    return join(campaign(), simulate(6, library=TAG, device="second"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, samples):
    study = make_study(tmp_path_factory.mktemp("study"), samples)
    (study / "notebooks/mine.py").write_text(LONG_TABLE)
    reported(study, "mine")
    return shutil.move(study / "results/report", tmp_path_factory.mktemp("sent on") / "a #1")


def explore(browser, folder, address=""):
    browser.open(folder / "explorer.html", address)
    browser.one("#plot .point")


def choose(browser, name, value):
    browser.one(f"#filter-{name} summary").click()
    [box] = [each for each in browser.all(f"[name={name}]") if each.get_property("value") == value]
    box.click()
    browser.one("h1").click()


def column(browser, heading):
    return browser.texts(f"#cases td:nth-child({browser.texts('#cases th').index(heading) + 1})")


def sort(browser, heading):
    browser.all("th button")[browser.texts("th").index(heading)].click()


def test_every_page_opens_whole_and_fits_a_narrow_screen(browser, folder):
    browser.resize(360, 740)
    pages = sorted(folder.glob("*.html"))
    assert len(pages) == 5
    for page in pages:
        browser.open(page)
        if page.stem == "explorer":
            browser.one("#plot .point")
            browser.one("#filter-library summary").click()
        assert all(each.get_property("naturalWidth") for each in browser.all("img"))
        assert browser.one("html").get_property("scrollWidth") <= 360, page.name


def test_the_first_page_soon_comes_to_a_figure(browser, folder):
    browser.open(folder / "index.html")
    words = " ".join(browser.words_before_the_first_figure())
    assert "AES-128-GCM in OpenSSL" in words and "2027-01-15" in words
    assert len(words.split()) < 300 and len(browser.all("figure img")) >= 3


def test_filters_select_and_the_address_keeps_them(browser, folder, samples):
    explore(browser, folder)
    assert len(column(browser, "time")) == len(summarize(samples))
    choose(browser, "library", "openssl")
    choose(browser, "library", "mbedtls")
    choose(browser, "algorithm", "aes-128-gcm")
    choose(browser, "operation", "encrypt")
    assert len(browser.all("#plot .trace")) == 2 and browser.all("#plot .yerror")
    choose(browser, "size", "4 KiB")
    assert column(browser, "library") == ["mbedtls", "openssl"]
    assert len(browser.all("#plot .xerror")) == 2

    explore(browser, folder, "#" + browser.driver.current_url.partition("#")[2])
    assert column(browser, "library") == ["mbedtls", "openssl"]
    choose(browser, "device", "second (simulated)")
    assert browser.texts(".status") == ["No row matches."]
    browser.one("#clear").click()
    assert len(column(browser, "time")) == len(summarize(samples))


def test_a_sorted_selection_downloads_with_the_summarys_numbers(browser, folder, downloads):
    explore(browser, folder, "#size=4+KiB&size=16+B")
    sort(browser, "time")
    sort(browser, "time")
    browser.one("#download").click()
    saved = downloads / "selection.csv"
    browser.until(saved.exists)
    summary = read_csv(folder / "tables/summary.csv").query("size_bytes in [16, 4096]")
    wanted, found = summary.sort_values("time_ns", ascending=False), read_csv(saved)
    assert list(found["library"]) == list(wanted["library"])
    assert np.allclose(found.filter(like="time_ns"), wanted.filter(like="time_ns"))
    assert f"'{AWKWARD}" in set(pd.read_csv(saved)["library"])
    assert [each.split(" (")[0] for each in column(browser, "library")] == list(found["library"])


def test_names_stay_text(browser, folder):
    explore(browser, folder)
    assert {TAG, AWKWARD} <= set(column(browser, "library"))
    assert any(TAG in each for each in browser.texts("#plot .legendtext"))
    browser.all("#cases td button")[column(browser, "library").index(TAG)].click()
    assert TAG in browser.texts("#trace h2")[0]
    browser.one("#trace details")
    assert not browser.all("main img") and not browser.all("#plot a")


def test_a_long_table_has_all_of_its_rows(browser, folder):
    browser.open(folder / "chapter-mine.html")
    assert "The first" not in browser.one("summary").text
    browser.one("summary").send_keys(" ")
    assert browser.one(".status").text == "Rows 1 to 100 of 450"
    sort(browser, "time")
    assert browser.texts("td")[:2] == ["row 449", "10.5 ns"]
    browser.one("[type=search]").send_keys("row 4.7 µs")
    assert browser.texts("td")[:2] == ["row 2", "4.70 µs"]


def test_a_number_leads_to_its_launches_and_raw_lines(browser, tmp_path):
    raw = sorted((ROOT / "data/reference/raw").glob("*.jsonl"))[0]
    (tmp_path / "data/raw").mkdir(parents=True)
    shutil.copy(raw, tmp_path / "data/raw")
    listed = {"campaign": "reference", "sha256": {raw.name: files.sha256(raw)}}
    (tmp_path / "data/raw/campaign.json").write_text(json.dumps(listed))
    stage.write(tmp_path)
    explore(
        browser, reported(tmp_path, "energy").parent, "#library=mbedtls&algorithm=md5&size=1+KiB"
    )
    browser.one("#cases td button").click()
    browser.one("#trace summary").click()
    place = re.search(r"Line (\d+) of (\S+);", browser.one("#trace summary").text)
    line = browser.one("#trace pre").text
    assert place[2] == raw.name and line == raw.read_text().splitlines()[int(place[1]) - 1]
    assert json.loads(line)["size_bytes"] == 1024
    [case] = (
        read_csv(tmp_path / "results/tables/summary.csv")
        .query("library == 'mbedtls' and algorithm == 'md5' and size_bytes == 1024")
        .itertuples()
    )
    assert len(browser.all("#trace details")) == case.launches
