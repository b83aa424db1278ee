"""Imported runs are pooled only where what they say of themselves agrees."""

import json
import re
import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cipherclock import importers
from cipherclock.commands.compare import compare
from cipherclock.dataset.verify import verify
from cipherclock.tidy import inputs, tidy
from cipherstats import Results, load_dataset, ratios, summarize
from cipherstats.io.csv_file import save_csv
from dataset.fixtures import FORMAT_1, pack

HEADER = "device,library,algorithm,operation,size_bytes,launch,time_ns"


def google(time_ns, said):
    context = said | {"caches": [{"level": 1, "size": said["caches"]}], "date": str(time_ns)}
    return json.dumps(
        {"context": context, "benchmarks": [{"name": "md5/64", "real_time": time_ns}]}
    )


def jmh(time_ns, said):
    metric = {"scoreUnit": "ns/op", "rawData": [[time_ns]]}
    return json.dumps([said | {"benchmark": "a.B.md5", "primaryMetric": metric}])


def jetpack(time_ns, said):
    build = said | {"version": {"sdk": said["sdk"]}}
    entry = {"name": "md5", "metrics": {"timeNs": {"runs": [time_ns]}}}
    return json.dumps({"context": said | {"build": build}, "benchmarks": [entry]})


def speed(time_ns, said):
    return (
        "me@pi{host}:~$ OPENSSL_armcap={mask} chrt {wrapper} taskset -c {cpus} /v{folder}/openssl "
        "speed -multi {workers} -evp md5\nversion: 3.{version}\noptions: bn(64,{bits})\n"
        "compiler: gcc -O{compiler}\ntype 1000 bytes\nmd5 {rate:.2f}k\n"
    ).format(rate=1e9 / time_ns, **said)


def csv(time_ns, said):
    cells = ",".join(map(str, said.values()))
    return f"{HEADER},{','.join(said)}\nd,l,md5,hash,64,1,{time_ns},{cells}\n"


SETTINGS = {
    google: "host_name num_cpus mhz_per_cpu caches executable library_build_type own_key",
    jmh: "jdkVersion vmName vmVersion jvm jvmArgs mode",
    jetpack: "model sdk fingerprint device cpuCoreCount cpuMaxFreqHz cpuLocked compilationMode",
    speed: "host mask wrapper cpus folder workers version bits compiler",
    csv: "threads compiler host",
}


def combined(folder, contents, mapping=None, name="results.txt"):
    """Files of one name, each in a folder of its own."""
    paths = [folder / str(number) / name for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
    (folder / "map").write_text(mapping or "")
    return importers.combine([importers.read(path, mapping and folder / "map") for path in paths])


@pytest.mark.parametrize(
    ("tool", "changed"), [(tool, name) for tool in SETTINGS for name in SETTINGS[tool].split()]
)
@settings(derandomize=True, deadline=None, database=None, max_examples=2)
@given(
    values=st.lists(st.integers(2, 99), min_size=2, max_size=2, unique=True),
    place=st.integers(0, 2),
    other_ns=st.sampled_from([1000, 1002]),
)
def test_one_change_keeps_a_run_apart_and_none_pools_it(
    tmp_path_factory, tool, changed, values, place, other_ns
):
    said = dict.fromkeys(SETTINGS[tool].split(), values[0])
    contents = [tool(1000, said), tool(1001, said)]
    contents.insert(place, tool(other_ns, said | {changed: values[1]}))
    # JMH never says which machine it ran on.
    mapping = "device: mine" if tool is jmh else None
    summary = summarize(combined(tmp_path_factory.mktemp("pool"), contents, mapping))
    assert sorted(summary["launches"]) == [1, 2]
    assert summary["time_ns"][summary["launches"] == 1].item() == pytest.approx(other_ns)


def test_files_that_name_no_machine_stay_apart_until_a_mapping_joins_them(tmp_path, capsys):
    contents = [jmh(9000, {}), jmh(900, {})]
    assert combined(tmp_path, contents).device.nunique() == 2
    assert "give a --mapping file with: - {device: NAME}" in capsys.readouterr().err
    assert summarize(combined(tmp_path, contents, "device: pi"))["launches"].item() == 2


def test_libraries_on_two_machines_are_not_compared_and_no_host_is_named(tmp_path):
    said = {"host_name": "annas-laptop", "executable": "/home/anna/openssl", "caches": 1}
    other = said | {"host_name": "pi", "executable": "wolfssl"}
    table = combined(tmp_path, [google(5, said), google(6, other)])
    assert table.device.nunique() == 2
    assert "anna" not in table.to_csv()


def test_tables_under_two_headings_stay_apart(load):
    table = "type 1000 bytes\nmd5 {}.00k\n"
    log = f"## Pixel\n{table.format(1000)}## Galaxy\n{table.format(1001)}"
    assert load(log).variant.tolist() == ["section=1", "section=2"]


def rows(column, cells, launches="111222"):
    lines = (
        f"d,l,a,o,64,{n},{100 + at},{cell}"
        for at, (n, cell) in enumerate(zip(launches, cells, strict=True))
    )
    return "\n".join([f"{HEADER},{column}", *lines])


@pytest.mark.parametrize(
    ("column", "cells", "series"),
    [
        ("threads", "124124", 3),
        ("threads", "123456", 6),
        ("threads", "111888", 2),
        ("Power mode", ["saver", "", "saver"] * 2, 2),
        ("iterations", ["10000", "20000", "30000"] * 2, 3),
        ("threads", "444444", 1),
        ("sample", "123123", 1),
        ("Unnamed: 0", "012345", 1),
        ("MB/s", ["10.1", "10.25", "10.3", "9.95", "10.5", "10.1"], 1),
        ("started", [f"2026-01-02 03:04:0{n}" for n in range(6)], 1),
    ],
)
def test_a_further_column_separates_rows_if_it_is_a_setting(load, column, cells, series):
    assert len(summarize(load(rows(column, cells)))) == series


def test_a_column_that_follows_the_size_splits_no_series(load):
    assert load(f"{HEADER},label\nd,l,a,o,1,1,5,small\nd,l,a,o,9,1,6,large").variant.nunique() == 1


def test_libraries_meet_at_the_same_setting(load):
    table = load(f"{HEADER},threads\nd,a,x,o,1,1,8,1\nd,a,x,o,1,1,1,8\nd,b,x,o,1,1,2,8")
    assert table.variant.tolist() == ["threads=1", "threads=8", "threads=8"]


def day(library, time_ns):
    return "\n".join([HEADER, *(f"d,{library},a,o,1,{n},{time_ns + n}" for n in (1, 2, 3))])


def test_each_days_launches_count_and_pair_and_a_copy_adds_none(tmp_path):
    monday, tuesday = [day("x", 100), day("y", 200)], [day("x", 110), day("y", 210)]
    table = combined(tmp_path, [*monday, *tuesday, tuesday[0]])
    assert summarize(table)["launches"].tolist() == [6, 6]
    assert table.launch[~table.repeat].nunique() == 6


@pytest.fixture
def ours(tmp_path):
    """A raw run, and another study's on the same machine, with the same campaign name."""
    mine = tmp_path / "raw/mine.jsonl"
    mine.parent.mkdir()
    shutil.copyfile(FORMAT_1 / "host.jsonl", mine)
    records = [json.loads(line) for line in mine.read_text().splitlines()]
    for record in records:
        record["run"] = record["run"][::-1]
        for batch in record.get("samples", []):
            batch[2] *= 2
    theirs = tmp_path / "theirs.jsonl"
    theirs.write_text("".join(json.dumps(each) + "\n" for each in records))
    return mine, theirs


def as_csv(raw):
    save_csv(tidy.load([raw]).samples, path := raw.with_suffix(".csv"))
    return path


def test_another_studys_campaign_of_the_same_name_is_a_repeat_on_one_device(ours):
    loaded = tidy.load(ours)
    found = ratios(loaded.samples, ["campaign"])
    assert len(loaded.devices) == 1 and len(found) == len(summarize(loaded.samples))
    assert found["a"].eq(found["b"] + " (2)").all()
    alone = [summarize(tidy.load([each]).samples)["time_ns"] for each in ours]
    assert list(found["ratio"]) == pytest.approx(list(alone[1] / alone[0]))


def test_compare_does_not_set_a_campaign_against_a_pool_that_holds_it(ours, tmp_path):
    mine, theirs = ours
    theirs.write_text(re.sub(r'"campaign": "[^"]*"', '"campaign": "later"', theirs.read_text()))
    (both := tmp_path / "both.jsonl").write_text(theirs.read_text() + mine.read_text())
    for after in (theirs, both):
        compare(mine, after, tmp_path / after.stem)
    found = [(tmp_path / name / "tables/changes.csv").read_text() for name in ("theirs", "both")]
    assert found[0] == found[1]


def test_its_samples_alone_do_not_say_what_gave_them_and_so_stay_apart(ours, capsys):
    mine, theirs = ours
    both = summarize(tidy.load([mine, as_csv(theirs)]).samples)
    alone = [summarize(tidy.load([each]).samples) for each in ours]
    assert sorted(both["time_ns"]) == pytest.approx(sorted(pd.concat(alone)["time_ns"]))
    assert "kept apart" in capsys.readouterr().err


def test_our_own_samples_beside_their_raw_run_count_once(ours):
    loaded = [tidy.load(paths).samples for paths in ([ours[0]], [ours[0], as_csv(ours[0])])]
    pd.testing.assert_frame_equal(*map(summarize, loaded))


def test_our_own_samples_come_back_with_every_column(ours):
    before, after = (tidy.load([path]).samples for path in (ours[0], as_csv(ours[0])))
    pd.testing.assert_frame_equal(
        *(
            each[list(before)].astype({"launch": "int64"}).reset_index(drop=True)
            for each in (before, after)
        ),
        check_dtype=False,
        check_categorical=False,
    )
    summaries = (Results.of(each).summary.drop(columns="imported") for each in (before, after))
    pd.testing.assert_frame_equal(*summaries)


def test_a_folders_csvs_are_read_beside_its_raw_runs(ours, capsys):
    folder = ours[0].parent
    (folder / "board.csv").write_text(day("x", 100))
    (folder / "notes.txt").write_text("It was warm.")
    assert inputs.expand([folder]) == [ours[0], folder / "board.csv"]
    assert "passed over notes.txt" in capsys.readouterr().err


@pytest.mark.slow
def test_a_dataset_keeps_all_columns_of_imported_samples(ours, tmp_path):
    mine, theirs = ours
    paths = [mine, as_csv(theirs), as_csv(mine)]
    raw = {
        path.name if path == mine else f"imports/{path.name}": path.read_bytes() for path in paths
    }
    (tmp_path / "study").mkdir()
    dataset = pack(tmp_path / "study", raw)
    assert verify(dataset).endswith("tables follow from the raw runs.")
    assert load_dataset(dataset)["samples"]["calls"].notna().all()
