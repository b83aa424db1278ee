"""`openssl speed` among other output, and with other settings."""

import re

import pytest

from cipherclock import importers
from cipherclock.common.errors import InputError

HEADER = "type 16 bytes 1024 bytes\n"
TABLE = HEADER + "aes-128-cbc 16000.00k 512000.00k\n"
COMMAND = "openssl speed -evp aes-128-cbc"


def at_1024(table):
    return {r.variant: r.time_ns for r in table[table.size_bytes == 1024].itertuples()}


@pytest.mark.parametrize(
    ("first", "second", "variants"),
    [
        ("", f"$ OPENSSL_armcap=0 {COMMAND}", ["", "env:0"]),
        ("", f"$ export OPENSSL_ia32cap='~0x2'\n$ {COMMAND}", ["", "env:~0x2"]),
        (
            f"$ export OPENSSL_armcap=0; {COMMAND}",
            f"$ unset OPENSSL_armcap\n{COMMAND}",
            ["env:0", ""],
        ),
        ("", f"$ {COMMAND} -multi 4", ["", "workers=4"]),
        ("", f"$ {COMMAND} -multi $(nproc)", ["", "workers=unknown"]),
        ("", f"$ {COMMAND} -engine /home/me/afalg.so", ["", "engine=afalg.so"]),
        ("", 'Engine "devcrypto" set.', ["", "engine=devcrypto"]),
        ("", f"$ {COMMAND} --provider=fips", ["", "provider=fips"]),
        ("", f"$ {COMMAND} -async_jobs 8 -aead", ["", "async_jobs=8 aead"]),
        ("", f"$ {COMMAND} -elapsed", ["", "clock=elapsed"]),
        (COMMAND, "openssl speed aes-128-cbc", ["", "evp=no"]),
        (f"taskset -c 0 {COMMAND}", f"taskset -c 4 {COMMAND}", ["cpus=0", "cpus=4"]),
        (
            "options: bn(64,32)\ncompiler: a",
            "options:bn(64,64)\ncompiler: b",
            ["bits=32", "bits=64"],
        ),
        (f"$ {COMMAND}; {COMMAND} -multi 2", "", ["", "workers=2"]),
    ],
)
def test_a_setting_that_differs_is_in_the_variant(load, first, second, variants):
    table = load(f"{first}\n{TABLE}{second}\n{TABLE.replace('512', '256')}")
    assert at_1024(table) == dict(zip(variants, [2000, 4000], strict=True))


@pytest.mark.parametrize(
    "line", ["compiler: gcc -O{}", "CPUINFO: OPENSSL_armcap=0x{}", f"$ ssh pi{{}} {COMMAND}"]
)
def test_a_long_or_private_setting_is_a_fingerprint(load, line):
    table = load("".join(f"{line.format(n)}\n{TABLE}" for n in (1, 2, 1)))
    assert all(re.fullmatch(r"\w+=[0-9a-f]{6}", each) for each in table.variant)
    assert sorted(table.groupby("variant").launch.nunique()) == [1, 2]


def test_options_that_only_choose_cases_part_nothing(load):
    table = load(f"$ {COMMAND} -seconds 1\n{TABLE}$ {COMMAND} -provider default\n{TABLE}")
    assert (set(table.variant), table.launch.nunique()) == ({""}, 2)


def test_files_of_one_device_are_pooled_only_if_their_settings_agree(load):
    versions = {"512": "3.0.9", "511": "3.0.9", "256": "3.5.1"}
    logs = [f"version: {v}\n{TABLE.replace('512', rate)}" for rate, v in versions.items()]
    files = [load(log, "device: pi") for log in logs]
    launches = importers.combine(files).groupby("variant").launch.nunique()
    assert launches.to_dict() == {"version=3.0.9": 2, "version=3.5.1": 1}


def test_a_loops_command_holds_for_all_its_runs(load):
    table = load(f"$ for i in 1 2; do {COMMAND} -decrypt; done\n" + f"version: 3.0.9\n{TABLE}" * 2)
    assert (set(table.operation), table.launch.nunique()) == ({"decrypt"}, 2)


@pytest.mark.parametrize(
    ("loop", "variants"),
    [
        ("$ for c in 4 7\n> do\n> taskset -c ${c} CMD\n> done", ["cpus=4", "cpus=7"]),
        ("$ for c in {4..5}; do taskset -c $c CMD; done", ["cpus=4", "cpus=5"]),
        ("$ for c in $CORES; do taskset -c $c CMD; done", ["cpus=turn1", "cpus=turn2"]),
        ("$ for n in `seq 2`; do CMD -multi $n; done | tee log", ["", "workers=2"]),
        (
            "$ for c in 4; do for n in 1 2; do taskset -c $c CMD -multi $n; done; done",
            ["", "workers=2"],
        ),
        ("$ for m in 0 1; do\n> export OPENSSL_armcap=$m\n> CMD\n> done", ["env:0", "env:1"]),
        ("$ CMD; CMD \\\n> -multi 2", ["", "workers=2"]),
        ("$ while true; do CMD; done", ["", ""]),
        ("$ for ((i=0; i<2; i++)); do CMD > log$i; done", ["", ""]),
    ],
)
def test_each_turn_of_a_loop_has_its_own_command(load, loop, variants):
    table = load(loop.replace("CMD", COMMAND) + "\n" + TABLE + TABLE.replace("512", "256"))
    assert table.variant[table.size_bytes == 1024].tolist() == variants


def test_unexplained_runs_that_differ_widely_are_not_pooled(load):
    assert at_1024(load(TABLE + TABLE.replace("512", "256"))) == {"run=1": 2000, "run=2": 4000}


@pytest.mark.parametrize(
    ("failure", "left"),
    [
        ("0A:error:1C800066:Provider routines:ossl_cbc_update:cipher operation failed", {"md5"}),
        ("0A:error:0308010C:digital envelope routines:fetch:unsupported", {"md5", "aes-128-cbc"}),
    ],
)
def test_an_error_costs_the_rows_that_it_can_be_about(load, failure, left):
    assert set(load(f"{TABLE}md5 1.00k 2.00k\n{failure}").algorithm) == left


def test_a_rate_from_a_clock_that_jumped_is_left_out(load):
    progress = "Doing aes-128-cbc for 3s on 16 size blocks: 600 aes-128-cbc's in 3000.00s\n"
    progress += "Doing 2048 bits private rsa's for 10s: 600 2048 bits private RSA's in 900.00s\n"
    keys = "sign verify sign/s verify/s\nrsa 2048 bits 0.001000s 0.000100s 1000.0 10000.0"
    assert load(progress + TABLE + keys).size_bytes.tolist() == [1024]


def test_rows_of_a_big_and_a_little_core_are_not_pooled(load):
    assert at_1024(load(TABLE + "aes-128-cbc 16000.00k 256000.00k")) == {
        "row=1": 2000,
        "row=2": 4000,
    }


@pytest.mark.parametrize(
    "below",
    [
        "\navg-cpu: %user %idle\n 0.50 0.25 99.25",
        "\navg-cpu: %user %nice %idle\n 0.50 0.25 0.25 99.00",
        "Device tps kB/s\nsda 0.50 0.25",
        "sda 0.50 0.25",
        "Traffic:\neth0 100.00k 200.00k",
        "Summary:\n  * `aes-128-cbc   16000.00k  512000.00k`",
        "the disk did 300 op/s\nseek 0.0040s 250.0",
        "exit 0",
    ],
)
def test_a_table_does_not_run_on_into_other_output(load, capsys, below):
    table = load(TABLE + below)
    assert table.time_ns.tolist() == [1000, 2000]
    assert "warning" not in capsys.readouterr().err


def test_a_table_goes_on_below_a_message(load):
    assert len(load(f"{TABLE}Error: no such cipher\nsha1 1000.00k 2000.00k\n")) == 4


def test_a_markdown_table_is_read(load):
    table = load("| type | 1024 bytes |\n|---|---:|\n| md5 | 512000.00k |\n")
    assert at_1024(table) == {"": 2000}


def test_workers_give_the_sizes_of_a_table(load):
    got = "".join(f"Forked child {n}\nGot: +H:1024 from {n}\n" for n in "01")
    assert at_1024(load(f"{got}version: 3.0.9\nAES-128-GCM 800000.00k\n")) == {"workers=2": 1280}


@pytest.mark.parametrize(
    ("label", "algorithm", "operation"),
    [
        ("hmac(sha256)", "hmac-sha256", "mac"),
        ("hmac(SHA2-512)", "hmac-sha512", "mac"),
        ("cmac(aes-128-cbc)", "cmac-aes-128-cbc", "mac"),
        ("chacha20 poly1305", "chacha20-poly1305", "encrypt"),
        ("aes-128 gcm", "aes-128-gcm", "encrypt"),
    ],
)
def test_a_label_gets_the_catalogues_name(load, label, algorithm, operation):
    row = load(f"{HEADER}{label} 10.00k 20.00k").iloc[0]
    assert (row.algorithm, row.operation, row.variant) == (algorithm, operation, "")


def test_a_rate_that_rounds_to_zero_is_read_from_its_time(load):
    header = "keygen encaps decaps keygens/s encaps/s decaps/s\n"
    table = load(header + "rsa4096 25.000000s 0.000800s 0.050000s 0.0 1250.0 20.0")
    assert table.time_ns.tolist() == pytest.approx([25e9, 8e5, 5e7])


@pytest.mark.parametrize(
    "progress",
    [
        "Doing AES-128-CBC for 3s on 1024 size blocks: 90000 AES-128-CBC's in 0.03s",
        "Doing AES-128-CBC ops for 3s on 1024 size blocks: 90000 AES-128-CBC ops in 0.03s",
        "+DT:AES-128-CBC:3:1024\n+R:90000:AES-128-CBC:0.030000",
    ],
)
def test_an_engine_is_timed_by_the_wall_clock(load, progress):
    table = load(f'Engine "afalg" set.\n{progress}\n{TABLE}')
    assert at_1024(table) == {"engine=afalg": pytest.approx(1e9 / 30_000)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            f"Doing md5 for 3s on 16 size blocks: 600 md5's in 3000.00s\n{TABLE}",
            "in:1: a 3 s run took 3000 s",
        ),
        (f"Doing md5 for 3s on 16 size blocks: 600 md5's in 0.10s\n{TABLE}", "0.1 s of CPU time"),
        (f"$ {COMMAND} -engine afalg\n{TABLE}", "Run it again with -elapsed"),
        (f"$ {COMMAND} -decrypt\n{TABLE}version: 3.0.9\n{TABLE}", "in:4: a run starts here"),
        (f"{TABLE}Elsewhere:\nmd5 1.00k 2.00k 3.00k", 'in:4: "md5 1.00k 2.00k 3.00k" is a damaged'),
    ],
)
def test_a_doubtful_result_gets_a_warning(load, capsys, content, message):
    load(content)
    assert message in capsys.readouterr().err


def test_a_slow_last_call_is_no_jump_of_the_clock(load, capsys):
    load(f"Doing rsa4096 keygen ops for 10s: 1 rsa4096 KEM keygen ops in 25.00s\n{TABLE}")
    assert "warning" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "md5 -9000.00 0.00", "in:2: .* has a rate of -562.5"),
        ("Summary:\n* `md5 1.00k 2.00k`", "in:2: .* has no header above it"),
        pytest.param(TABLE + "\n" * 200_001, "limit of 200,000 lines", id="lines"),
    ],
)
def test_a_refusal_gives_the_true_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)
