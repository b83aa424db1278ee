import html
import os
import re
import shutil
import signal
import sys
from urllib.parse import unquote

import jupytext
import pandas as pd
import pytest

from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.report import notebook, report
from report.study import AWKWARD, NAMES, NOTEBOOKS, campaign, make_study, text_of
from stats.simulation import simulate

pytestmark = pytest.mark.slow


def run_all(study):
    for name in NAMES:
        notebook.execute(name, study)
    return text_of(report.write(study, NAMES))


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


@pytest.mark.parametrize("script", sorted(NOTEBOOKS.glob("*.py")), ids=lambda path: path.stem)
def test_each_script_and_its_notebook_have_the_same_cells(script):
    def cells(path):
        return [(cell.cell_type, cell.source) for cell in jupytext.read(path).cells]

    assert cells(script) == cells(script.with_suffix(".ipynb")), "run jupytext --sync"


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
    assert "openssl overtakes mbedtls" in page


def test_the_report_opens_with_what_to_use(finished):
    folder = finished[0] / "results/report"
    assert "AES-128-GCM in OpenSSL" in (folder / "index.html").read_text()
    assert "This is no phone" in (folder / "advice.html").read_text()


def test_a_page_explains_the_words_that_it_uses(finished):
    page = (finished[0] / "results/report/chapter-throughput.html").read_text()
    assert "<dt>contest</dt>" in page and "<dt>soak</dt>" not in page


def test_the_report_needs_nothing_outside_its_folder_but_the_dataset(finished):
    study, page = finished
    folder = study / "results" / "report"
    links = re.findall(r'(?:src|href)="(?!data:|\.\./dataset/)([^"]+)"', page)
    assert len(links) > 20
    for link in links:
        if link.startswith("#"):
            assert f'id="{link[1:]}"' in page
        else:
            target = (folder / unquote(link)).resolve()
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
    notebook.execute("throughput", second)
    report.write(second, NAMES)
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


def test_a_users_own_output_reaches_the_report_and_warnings_do_not(study, capsys):
    add_notebook(study, "warnings.warn('careful')\nprint('1 < 2')")
    executed = notebook.execute("mine", study)
    assert "careful" in capsys.readouterr().err
    assert "UserWarning" not in executed.read_text()
    assert "1 &lt; 2" in text_of(report.write(study, ["mine"]))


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
        notebook.execute("mine", study)
    assert not (study / "results" / "notebooks" / "mine.ipynb").exists()


def test_ctrl_c_stays_an_interruption_and_leaves_no_result(study):
    add_notebook(study, f"import os, signal\nos.kill({os.getpid()}, signal.SIGINT)\nsignal.pause()")
    # A test run in the background inherits a handler that ignores the signal.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            notebook.execute("mine", study)
    finally:
        signal.signal(signal.SIGINT, inherited)
    assert not (study / "results" / "notebooks" / "mine.ipynb").exists()


def test_an_unknown_notebook_lists_the_known_ones(study):
    with pytest.raises(InputError, match=r"overview, .*throughput"):
        notebook.execute("througput", study)


def test_a_report_before_its_notebooks_says_what_to_run(study):
    with pytest.raises(CipherclockError, match=r"overview\.ipynb.*dvc repro"):
        report.write(study, NAMES)


def test_a_notebook_that_is_edited_while_it_runs_leaves_no_result(study):
    (study / "notebooks/edited.py").write_text(
        '# %%\nwith open("notebooks/edited.py", "a") as script:\n    script.write("1 + 1")\n'
    )
    with pytest.raises(CipherclockError, match=r"edited\.py: it was edited while its stage ran"):
        notebook.execute("edited", study)
    assert not (study / "results/notebooks/edited.ipynb").exists()
