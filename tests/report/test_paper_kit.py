"""Numbers, bare tables, chosen figures, names that stay, and the methods' account of the builds."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import needs
from cipherclock.common.errors import InputError
from cipherclock.results import numbers
from cipherstats import Results, plots
from cipherstats.core import labels
from cipherstats.page import Page, saving
from cipherstats.plots import sheets, theme
from cipherstats.present import builds, macros, views
from cipherstats.present.styles import COLUMN, SCREEN, STYLES
from report.study import AWKWARD, campaign, make_study
from stats.simulation import join, simulate
from study import ROOT

ROW = {"time_ns": 1234.5, "time_ns_low": 990.0, "time_ns_high": 1500.0, "launches": 1200}
STATIC = "zig cc 0.16.0 -target {}-linux-musl -O2; cipherclock's allocator and memory functions"


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.chdir(make_study(tmp_path, campaign()))
    return Page("mine")


@pytest.mark.parametrize(
    ("given", "texts"),
    [
        (("gain", 4 / 3), {"gain": "1.33"}),
        (("gain", 1.2345), {"gain": "1.2345"}),
        (("sha256_n", np.int64(2272)), {"shaTwoFiveSixN": "2,272"}),
        (("n", ROW, "launches"), {"n": "1,200"}),
        (("t", pd.DataFrame([ROW]), "time_ns"), {"t": "1.23 µs", "tInterval": "0.990 to 1.50 µs"}),
        (
            ("t", ROW | {"time_ns_low": np.nan}, "time_ns"),
            {"t": "1.23 µs", "tInterval": "no interval"},
        ),
        (("who", {"library": "mbedtls"}, "library"), {"who": "Mbed TLS"}),
    ],
)
def test_a_number_reads_as_in_the_tables(given, texts):
    assert macros.of(*given) == texts


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (("a}b", 1), "cannot name a macro"),
        (("a", np.nan), "no such number"),
        (("a", [1, 2]), "not one number"),
        (("a", pd.DataFrame({"device": ["x", "y"], "t": 1}), "t"), "2 rows. Keep one device"),
        (("a", ROW, "time"), "Choose from time_ns"),
    ],
)
def test_what_is_no_one_number_is_refused(given, said):
    with pytest.raises((ValueError, TypeError), match=said):
        macros.of(*given)


def test_macros_and_a_bare_table_compile_and_stay_text(page, monkeypatch):
    needs.installed("pdflatex", "pdftotext")
    monkeypatch.setenv("CIPHERSTATS_NOTEBOOK", "mine")
    page = Page("mine")
    page.number("odd", AWKWARD + r"\input{x}")
    assert page.number("loss", -2 / 3) == "-0.667"
    page.table("times", page.results.times, "Mine.")
    numbers.write(Path(), {"mine": Path("notebooks/mine.py")}, "key")
    bare = Path("results/tables/mine/times.tabular.tex")
    assert not re.search(r"\\(caption|label|scriptsize|begin\{table)", bare.read_text())
    Path("a.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\input{results/paper/numbers}"
        rf"\begin{{document}}\odd\ \loss\ \campaignMethods\par\tiny\input{{{bare}}}\end{{document}}"
    )
    for command in (["pdflatex", "-halt-on-error", "a"], ["pdftotext", "a.pdf"]):
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    printed = Path("a.txt").read_text()
    assert all(each in printed for each in ("input{x}", "−0.667", "We measured", "simulated"))

    Path("results/tables/other").mkdir()
    Path("results/tables/other/numbers.json").write_text(json.dumps({"loss": "1"}))
    with pytest.raises(
        InputError, match=r"other.py: \\loss is already a number of the notebook mine"
    ):
        numbers.write(Path(), {name: Path(f"{name}.py") for name in ("mine", "other")}, "key")


def test_a_chosen_figure_is_one_file_with_our_names_colours_and_intervals(page):
    page.plot("mine", {"library": "openssl", "operation": "encrypt"}, {"library": "mbedtls"})
    assert {path.name for path in Path("scratch/figures/mine").iterdir()} == {
        "mine.svg",
        "mine.pdf",
    }
    rows = page.results.summary.query("device == 'model' and size_bytes > 0 and route == 'native'")
    figure = next(plots.chosen(rows).in_style(COLUMN)).figure
    assert [each.get_text() for each in figure.legends[0].get_texts()] == ["Mbed TLS", "OpenSSL"]
    assert figure.axes[0].get_title() == "model (simulated data)"
    for name, look in theme.looks(rows).items():
        lines = [each for each in figure.axes[0].lines if each.get_color() == look.colour]
        own = rows.loc[rows["library"] == name, ["time_ns", "time_ns_low", "time_ns_high"]]
        assert set(own.to_numpy().ravel()) <= {y for each in lines for y in each.get_ydata()}


@pytest.mark.parametrize(
    ("series", "y", "said"),
    [
        ({"library": "opensll"}, "time_ns", "none has the library opensll. Choose from"),
        ({"library": "openssl"}, "time_ns", "ecdh-p256 agree has no size"),
        ({"library": "mbedtls"}, "time", "Choose from time_ns"),
        ({"library": "mbedtls"}, "cycles", "none of these cases has cycles"),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(page, series, y, said):
    with pytest.raises(ValueError, match=said):
        page.plot("mine", series, y=y)


def device(name, kind="simulated", sizes=(16, 4096), tasks=5):
    return join(
        *(
            simulate(at, device=name, kind=kind, library=library, algorithm=f"a{task}", sizes=sizes)
            for task in range(tasks)
            for at, library in enumerate(["openssl", "mbedtls"])
        )
    )


@pytest.mark.parametrize(("style", "added"), [("screen", 2), ("column", 5)])
def test_a_figure_keeps_its_name_and_content_when_devices_and_imports_join(style, added):
    def drawn(*samples):
        results = Results.of(join(*samples))
        every = {
            "rates": plots.throughput(results.summary, limit=6),
            "devices": plots.side_by_side(results.summary, limit=3),
            "series": plots.series(results.launches, "library", limit=3),
        }
        return {
            f"{name}-{chart.name}": [axes.get_title() for axes in chart.figure.axes]
            for name, charts in every.items()
            for chart in charts.in_style(STYLES[style])
        }

    own = [device("m"), device("日本", sizes=[16])]
    others = [device(f"a{at}", "imported", tasks=1) for at in range(added - 1)]
    before, after = drawn(*own), drawn(*own, device("中国", tasks=1), *others)
    assert "devices-simulated" in before
    assert before == {name: after.get(name) for name in before}


def test_an_import_keeps_its_figures_names_when_its_kind_changes():
    rows = [("pixel" + labels.IMPORTED, "phone"), ("pixel", "imported")]
    tables = (pd.DataFrame([row], columns=["device", "kind"]) for row in rows)
    assert set(map(sheets.name_of, tables)) == {"pixel-imported"}


@pytest.mark.parametrize(
    ("ends", "cell"),
    [((20, 502), "100 (20.0 to 502)"), ((97, 103), "100 ±3%"), ((99.7, 100.3), "100 ±0.3%")],
)
def test_a_wide_interval_prints_its_ends(ends, cell):
    summary = Results.of(simulate(1, sizes=[1024])).summary
    summary = summary.assign(time_ns=100.0, time_ns_low=ends[0], time_ns_high=ends[1], audit="")
    assert list(views.by_library(summary)["openssl"]) == [cell]


def test_a_count_of_bytes_is_exact_even_beside_a_missing_one(tmp_path):
    table = pd.DataFrame({"name": ["a", "b"], "sent_bytes": [2272, np.nan]})
    saving.save_latex(table, tmp_path / "sent.tex", "", SCREEN)
    assert "2272 B" in (tmp_path / "sent.tabular.tex").read_text()


@pytest.mark.parametrize(
    ("library", "build", "said", "unsaid"),
    [
        ("openssl", STATIC.format("x86_64"), ["musl", "own memset", "AVX-512"], "kernel"),
        ("wolfcrypt", STATIC.format("aarch64"), ["musl", "RDM"], "NEON"),
        ("new", STATIC.format("aarch64") + "; another openssl", ["new asks the kernel"], "AVX"),
        ("mbedtls", STATIC.format("x86_64"), ["musl"], "changed"),
        ("cryptopp", "clang --target=aarch64-linux-android24", ["asks the kernel"], "musl"),
        ("openssl", "zig cc 0.16.0 -target x86_64-linux-musl", ["0.1.0"], "AVX"),
        ("platform", "javac 17; zig cc 0.16.0 -target x86_64-linux-android", [], "We"),
    ],
)
def test_the_methods_say_what_is_true_of_these_builds(library, build, said, unsaid):
    text = " ".join(builds.sentences(pd.DataFrame({"library": [library], "build": build})))
    assert all(each in text for each in said) and unsaid not in text


def test_the_methods_know_every_change_that_the_manual_lists():
    section = (ROOT / "docs/libraries.md").read_text().split("## Changes to their sources")[1]
    listed = re.findall(r"(?m)^\| (\w+)[^|]*, [^|]*\|", section.split("\n## ")[0])
    assert [name.lower()[:6] for name in listed] == [each[0][:6] for each in builds.CHANGES]
