import html
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest

from cipherclock.commands import init
from cipherclock.common.errors import CipherclockError
from cipherclock.report import report, settings
from cipherclock.results import stage
from report.study import (
    AWKWARD,
    NAMES,
    NOTEBOOKS,
    campaign,
    executed,
    make_study,
    reported,
    text_of,
)
from stats.simulation import simulate

pytestmark = pytest.mark.slow


def run_all(study):
    return text_of(reported(study, *NAMES))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def add_notebook(study, code):
    (study / "notebooks" / "mine.py").write_text(f"# %%\nimport warnings\n\n# %%\n{code}\n")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = make_study(tmp_path_factory.mktemp("study"), campaign())
    return study, run_all(study)


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path, simulate(1, sizes=[0]))


def test_every_question_gets_an_answer(finished):
    _, page = finished
    sections = [
        part for part in page.split("<section")[1:] if "<h2>" in part.partition("</section>")[0]
    ]
    assert len(sections) == sum(
        (NOTEBOOKS / f"{name}.py").read_text().count("\n# ## ") for name in NAMES
    )
    assert all('class="answer"' in section for section in sections)
    assert "This campaign measured no phone" in page
    assert "OpenSSL overtakes Mbed TLS" in page


def test_the_report_opens_with_what_to_use(finished):
    folder = finished[0] / "results/report"
    assert "AES-128-GCM in OpenSSL" in (folder / "index.html").read_text()
    assert "This is no phone" in (folder / "advice.html").read_text()


def test_a_page_explains_the_words_that_it_uses(finished):
    page = (finished[0] / "results/report/chapter-throughput.html").read_text()
    assert "<dt>task</dt>" in page and "<dt>soak</dt>" not in page


def test_the_report_needs_nothing_outside_its_folder_but_the_dataset(finished):
    study, page = finished
    folder = study / "results" / "report"
    links = re.findall(r'(?:src|href)="(?!data:|\.\./dataset/)([^"]+)"', page)
    assert len(links) > 20
    for link in links:
        if link.startswith("#"):
            assert f'id="{link[1:]}"' in page
        else:
            target = (folder / unquote(link.partition("#")[0])).resolve()
            assert target.is_file() and target.is_relative_to(folder.resolve())


def test_names_stay_text_in_the_report(finished):
    _, page = finished
    assert "<script" not in page.replace("<script defer src=", "")
    assert AWKWARD in html.unescape(page)


def test_every_figure_and_table_names_device_and_kind(finished):
    results = finished[0] / "results"
    figures = list(results.glob("figures/*/*.svg"))
    assert {path.parent.name for path in figures} == set(NAMES)
    for path in figures:
        assert re.search(r"\((simulated|published)\)", path.read_text(encoding="utf-8"))
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    for path in results.glob("tables/**/*.csv"):
        columns = set(pd.read_csv(path))
        assert path.name == "index.csv" or ("kind" in columns and {"device", "devices"} & columns)


def test_no_result_holds_a_path_of_this_machine(finished):
    study, _ = finished
    for content in contents(study / "results").values():
        assert str(study).encode() not in content
        assert f"{sys.prefix}/".encode() not in content


@pytest.mark.exhaustive
def test_the_same_data_gives_the_same_bytes_in_another_folder(finished, tmp_path):
    first, _ = finished
    second = shutil.copytree(first, tmp_path / "elsewhere")
    (second / "results" / "figures" / "throughput" / "stale.svg").touch()
    run_all(second)
    assert contents(second / "results") == contents(first / "results")


@pytest.mark.exhaustive
def test_a_campaign_with_no_measured_case_still_gets_a_report(tmp_path):
    study = make_study(tmp_path, simulate(1, launches=0))
    path = study / "data" / "tidy" / "published.parquet"
    pd.read_parquet(path).iloc[:0].to_parquet(path)
    page = run_all(study)
    assert "No case was measured" in page
    assert "wrong output" in page
    assert (study / "results" / "figures" / "throughput").is_dir()


def test_a_users_own_output_reaches_the_report_and_warnings_do_not(study):
    add_notebook(study, "warnings.warn('careful')\nprint('1 < 2', hash('seeded'))")
    stage.write(study)
    (study / "params.yaml").write_text("campaign: {name: a}\nreport: {sections: mine}")
    command, path = (
        init.stages()["notebooks"]["cmd"],
        f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    )
    printed = subprocess.run(
        command.split(), cwd=study, capture_output=True, env=os.environ | {"PATH": path}
    )
    assert b"careful" in printed.stderr
    assert "UserWarning" not in (study / "results/notebooks/mine.ipynb").read_text()
    seeded = subprocess.check_output(
        [sys.executable, "-c", "print(hash('seeded'))"], env={"PYTHONHASHSEED": "0"}, text=True
    )
    assert f"1 &lt; 2 {seeded}" in text_of(report.write(study, ["mine"]))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", r"mine\.py:5: ZeroDivisionError"),
        ("import os\nos._exit(1)", "process ended"),
    ],
)
def test_a_failing_notebook_is_reported_and_leaves_no_result(study, code, message):
    add_notebook(study, code)
    with pytest.raises(CipherclockError, match=message):
        executed(study, "mine")
    assert not (study / "results" / "notebooks" / "mine.ipynb").exists()


def test_ctrl_c_stays_an_interruption_and_leaves_no_result(study):
    add_notebook(study, f"import os, signal\nos.kill({os.getpid()}, signal.SIGINT)\nsignal.pause()")
    # A test run in the background inherits a handler that ignores the signal.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            executed(study, "mine")
    finally:
        signal.signal(signal.SIGINT, inherited)
    assert not (study / "results" / "notebooks" / "mine.ipynb").exists()


def test_a_report_before_its_notebooks_says_what_to_run(study):
    with pytest.raises(CipherclockError, match=r"overview\.ipynb.*dvc repro"):
        report.write(study, NAMES)


def test_a_notebook_that_is_edited_while_it_runs_is_not_taken_for_done(study):
    (study / "notebooks/edited.py").write_text(
        '# %%\nwith open("notebooks/edited.py", "a") as script:\n    script.write("1 + 1")\n'
    )
    with pytest.raises(CipherclockError, match=r"edited\.py: it was edited while its stage ran"):
        executed(study, "edited")


def ran(study, capsys, *names):
    capsys.readouterr()
    executed(study, *names)
    return set(re.findall(r"Running the notebook (\w+)", capsys.readouterr().err))


SAVES = """# %%
from cipherstats.page import Page
page = Page('any')
page.table('{}', page.read('devices'), '')
"""


def test_only_what_changed_runs_again_and_nothing_earlier_stays(study, capsys):
    names = ("energy", "one", "two")
    for name in names[1:]:
        (study / f"notebooks/{name}.py").write_text(SAVES.format("first"))
    assert ran(study, capsys, *names) == set(names)
    (study / "notebooks/one.py").write_text(SAVES.format("second"))
    assert ran(study, capsys, *names) == {"one"}
    saved = study.glob("results/tables/one/*")
    assert {path.name.partition(".")[0] for path in saved} == {"second"}
    (study / "results/tables/energy/sensors.csv").unlink()
    (study / "results/tables/summary.csv").unlink()
    assert ran(study, capsys, *names) == {"energy"}
    assert (study / "results/tables/summary.csv").exists()
    # With nothing changed the stage was forced, which a built-in notebook's result cannot notice.
    assert ran(study, capsys, *names) == {"one", "two"}
    (study / "results/figures/poster.pdf").write_text("the user's")
    executed(study, "two")
    assert not [*study.glob("results/*/one*"), *study.glob("results/*/energy*")]
    assert (study / "results/figures/poster.pdf").exists()


def test_a_notebook_runs_again_when_a_script_that_it_imports_changes(study):
    add_notebook(study, "from notebooks import common\nprint(common.WORD)")
    for word in ("first", "the second"):
        (study / "notebooks/common.py").write_text(f"WORD = {word!r}")
        assert word in executed(study, "mine", "common").read_text()


def test_every_own_notebook_runs_and_one_with_a_built_in_name_replaces_it(study):
    for name in ("heat", "mine", "._mine"):
        (study / f"notebooks/{name}.py").write_text(f"# %% [markdown]\n# # My {name}\n")
    assert list(settings.scripts(study)) == [*settings.BUILT_IN, "mine"]
    first = reported(study, "heat")
    assert "My heat" in first.read_text() and not first.with_name("chapter-mine.html").exists()


def test_a_notebook_leaves_nothing_behind_for_the_next(study):
    for name in "abcde":
        (study / f"notebooks/{name}.py").write_text(
            "# %%\nimport pandas\nassert not hasattr(pandas, 'mine')\npandas.mine = 1"
        )
    executed(study, *"abcde")
    assert len(list(study.glob("results/notebooks/*.ipynb"))) == 5


def test_what_no_campaign_changes_is_drawn_once(study):
    def kept():
        return {path: path.stat().st_ino for path in study.glob("build/figures/*/*")}

    first = executed(study, "energy").read_bytes()
    before = kept()
    simulate(2).to_parquet(study / "data/tidy/samples.parquet")
    shutil.rmtree(study / "data/results")
    assert executed(study, "energy").read_bytes() == first
    assert kept() == before and b"example_energy" in first
    for path in before:
        path.write_bytes(path.read_bytes()[:-10])
    shutil.rmtree(study / "results/figures")
    assert executed(study, "energy").read_bytes() == first


def test_a_plain_figure_a_value_and_a_shell_command_are_shown(study):
    add_notebook(
        study, "import matplotlib.pyplot as plt\nplt.plot([1, 2]);\n# %%\n# !echo said\n6 * 7"
    )
    page = text_of(reported(study, "mine"))
    assert page.count("data:image/png;base64,iVBOR") == 1 and ">42<" in page and ">said" in page
