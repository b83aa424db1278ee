import json
import re

import pytest

from cipherclock.common.errors import InputError

JSON_FILES = ["jetpack.json", "google.json", "jmh.json"]


def cases(table, *columns):
    grouped = table.groupby([*columns, "size_bytes"], observed=True).time_ns
    return {key: list(times) for key, times in grouped}


def google(*rows):
    return json.dumps({"benchmarks": [{"name": name, "real_time": time} for name, time in rows]})


def test_jetpack_runs_are_the_samples_of_one_launch(load, fixture):
    table = load(fixture("jetpack.json"))
    assert cases(table, "library", "algorithm", "operation", "variant") == {
        ("bouncycastle", "aes-256-gcm", "encrypt", "", 1024): [9000.25, 9100.5, 9350],
        ("unknown", "ParserBenchmark.parse", "unknown", "index=0 emulator", 0): [700, 720],
    }
    assert {*table.device, *table.kind, *table.route} == {"Slate 3", "imported", "art"}
    assert table.launch.nunique() == 1


def test_another_run_is_another_launch_but_a_copy_is_not(load, fixture):
    text = fixture("jetpack.json")
    first, copy, rerun = (load(t).launch[0] for t in (text, text + " ", text.replace("720", "721")))
    assert first == copy != rerun


def test_a_macrobenchmark_has_nothing_to_import(load, fixture):
    with pytest.raises(InputError, match=r"nothing to import.*macrobenchmark"):
        load(fixture("jetpack.json").replace("timeNs", "startupMs"))


def test_a_jetpack_benchmark_without_times_is_reported(load, fixture, capsys):
    assert len(load(fixture("jetpack.json").replace("timeNs", "frameCount", 1))) == 2
    assert "in:4:" in capsys.readouterr().err


def test_google_repetitions_are_samples_and_their_aggregates_are_not(load, fixture):
    table = load(fixture("google.json"))
    assert cases(table, "library", "algorithm", "operation", "variant") == {
        ("boringssl", "aes-128-gcm", "decrypt", "", 1350): [500, 750],
        ("boringssl", "scramble", "unknown", "13", 64): [110],
        ("boringssl", "scramble", "unknown", "13", 512): [510],
    }
    assert table.launch.nunique() == 1


def test_a_google_benchmark_that_failed_is_reported_with_its_line(load, fixture, capsys):
    load(fixture("google.json"))
    assert 'in:15: "broken/1" did not run ("no key")' in capsys.readouterr().err


def test_aggregates_alone_give_one_sample_which_is_the_median(load):
    table = load(google(("f_mean", 5), ("f_median", 4), ("f_stddev", 0), ("g_BigO", 1)))
    assert cases(table, "algorithm") == {("f", 0): [4]}


def test_threads_make_another_series(load):
    table = load(google(("md5/64/threads:1", 5), ("md5/64/real_time/threads:4", 9)))
    assert cases(table, "variant") == {("", 64): [5], ("threads=4", 64): [9]}


def test_jmh_forks_are_launches_and_rates_become_times(load, fixture):
    table = load(fixture("jmh.json"))
    assert cases(table, "library", "algorithm", "operation", "variant") == {
        ("bouncycastle", "sha-256", "hash", "", 4096): [10000, 8000, 5000, 40000],
        ("unknown", "QueueBenchmark.offer", "unknown", "threads=4", 0): [2000, 2500],
    }
    assert table.launch.cat.codes.tolist() == [0, 0, 1, 1, 0, 0]


def test_a_jmh_batch_is_divided_into_its_calls(load, fixture):
    table = load(fixture("jmh.json").replace('BatchSize": 1', 'BatchSize": 100'))
    assert (table.time_ns[0], table.variant[0]) == (100, "batch=100")


def test_jmh_modes_of_one_benchmark_are_not_pooled(load, fixture):
    entry = json.loads(fixture("jmh.json"))[0]
    table = load(json.dumps([entry, entry | {"mode": "avgt"}]))
    assert set(table.variant) == {"mode=thrpt", "mode=avgt"}


@pytest.mark.parametrize("bad", ["0", "-1.5", "null", "NaN", "1e999", '"NaN"', "true"])
@pytest.mark.parametrize(
    ("name", "good", "line", "left"),
    [("jetpack.json", "9350.0", 9, 2), ("google.json", "0.75", 6, 3), ("jmh.json", "200.0", 6, 2)],
)
def test_an_unusable_time_costs_only_its_benchmark(
    load, fixture, capsys, name, good, line, left, bad
):
    assert len(load(fixture(name).replace(good, bad))) == left
    assert f"in:{line}: a measurement" in capsys.readouterr().err


@pytest.mark.parametrize("name", JSON_FILES)
def test_encoding_key_case_and_a_log_around_change_nothing(load, fixture, name):
    clean = fixture(name)
    shouted = re.sub(r'"(name|benchmarks?|runs|rawData)":', lambda key: key[0].upper(), clean)
    saved = (
        ("[INFO] Running ./bench\n" + shouted + "[INFO] Done")
        .replace("\n", "\r\n")
        .encode("utf-16")
    )
    assert load(saved).drop(columns="line").equals(load(clean).drop(columns="line"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "the file is empty"),
        ("Dear diary", "no format that is known"),
        ("[]", "holds no benchmark results"),
        ('{"benchmarks": []}', "holds no benchmark results"),
        ('{"benchmarks": [\n{"name": "f"},', "in:2: the JSON stops early"),
        ('{"a": 1}\n{"a": 2}', "in:2: more text follows"),
        ('{"benchmarks": [\n{"real_time": 1}]}', 'in:2: "name" is missing'),
        ('{"benchmarks": [{"name": "f", "time_unit": "cycles"}]}', '"cycles" is not a unit'),
        ('{"benchmarks": [{"name": "f", "skipped": true}]}', '"f" did not run'),
        pytest.param("[" * 100_000, "limit of 32 levels", id="deep"),
        pytest.param(google(("f" * 1001, 1)), "limit of 1000 characters", id="long name"),
    ],
)
def test_a_bad_file_gets_the_place_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(content)
