"""The figures that three studies printed, as one tidy table."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from cipherclock.errors import InputError
from cipherstats import KEY

_DEFAULTS: dict[str, str | int] = {
    "kind": "published",
    "scope": "message",
    "hardware": "auto",
    "core": "",
    "route": "native",
    "variant": "",
    # A paper prints one value per case, so the statistics must see a single launch.
    "launch": 0,
    "sound": True,
    "caveat": "",
}
_MEASURES = ["time_ns", "best_time_ns", "worst_time_ns", "drain_mah"]
_COLUMNS = [*KEY, "size_bytes", "launch", *_MEASURES, "study", "table", "sound", "caveat"]

# The papers do not define MB and kB, so they are read as the SI units.
_BYTES_PER_SECOND = {"MB/s": 1e6, "kB/s": 1e3}

# Faults in the thesis's benchmark code, which is published, as a query for the rows they spoil.
_PEREZ_FAULTS = {
    "table == '7.45' and library == 'openssl'": "the loop only asks for the secret's length",
    "table in ['7.45', '7.46'] and library == 'bouncycastle'": (
        "the expensive step of the agreement is outside the loop"
    ),
    "table == '7.35' or (table == '7.37' and device != 'HTC One X')": (
        "no bytes are decrypted, yet a whole message is credited"
    ),
    "table in ['7.18', '7.19', '7.26', '7.27', '7.30', '7.31']": (
        "a fixed number of bytes is processed whatever the size"
    ),
    "table == '7.39'": "the counter is not reset between windows",
    "table == '7.7'": "captioned OpenSSL like table 7.5, but its values continue wolfCrypt's 7.6",
}


def read(folder: Path) -> pd.DataFrame:
    """One row per printed value. Where `sound` is false, `caveat` says why it is no evidence.

    Battery rows have `drain_mah` and no `time_ns`.
    """
    readers = [
        _perez2018_throughput,
        _perez2018_jni,
        _salkanovic2021_file_roundtrip,
        _saraiva2019_throughput,
        _saraiva2019_battery,
    ]
    tables = [_read(folder / f"{reader.__name__[1:]}.csv", reader) for reader in readers]
    return pd.concat(tables, ignore_index=True)


def _read(path: Path, reader: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    remedy = "Restore the file as cipherclock ships it."
    try:
        # As text, because table 7.2 is not table 7.20.
        printed = pd.read_csv(path, dtype="str", keep_default_na=False)
        table = reader(printed.assign(**_DEFAULTS, study=path.stem.partition("_")[0]))
    except OSError as error:
        raise InputError(path, str(error.strerror), remedy) from None
    except KeyError as error:
        raise InputError(path, f"lacks the column or unit {error}", remedy) from None
    except ValueError as error:
        raise InputError(path, f"is damaged ({str(error).strip()})", remedy) from None
    return table.reindex(columns=_COLUMNS)


def _perez2018_throughput(printed: pd.DataFrame) -> pd.DataFrame:
    size_bytes = printed["size_bytes"].replace("", "0").astype(int)
    per_second = printed["unit"].map(lambda unit: {**_BYTES_PER_SECOND, "op/s": 1.0}[unit])
    per_second /= size_bytes.clip(lower=1)
    worst, mean, best = (
        _positive(printed[name]) * per_second for name in ("worst", "mean", "best")
    )
    library = printed["library"].str.lower().str.replace(" ", "")
    table = printed.assign(
        library=library,
        algorithm=printed["algorithm"].str.lower(),
        route=printed["route"].mask(library == "bouncycastle", "android"),
        # Without a variant, table 7.7 would merge with 7.5 as a second sample of OpenSSL.
        variant=printed["variant"].mask(printed["table"] == "7.7", "table 7.7"),
        size_bytes=size_bytes,
        time_ns=1e9 / mean,
        best_time_ns=1e9 / best,
        worst_time_ns=1e9 / worst,
    )
    table.loc[(worst > mean) | (mean > best), "caveat"] = "worst, mean and best are out of order"
    for rows, fault in _PEREZ_FAULTS.items():
        table.loc[table.query(rows).index, "caveat"] = fault
    return table.assign(sound=table["caveat"] == "")


def _perez2018_jni(printed: pd.DataFrame) -> pd.DataFrame:
    return printed.assign(
        library="platform",
        algorithm="jni-string",
        operation="round-trip",
        route="jni",
        size_bytes=printed["size_bytes"].astype(int),
        time_ns=_positive(printed["mean_ns"]),
    )


def _salkanovic2021_file_roundtrip(printed: pd.DataFrame) -> pd.DataFrame:
    parts = printed[["algorithm", "key_bits", "mode", "padding"]]
    iterations = printed["iterations"]
    variant = (iterations + " iterations").mask(iterations == "", "")
    table = printed.assign(
        library="platform",
        algorithm=[_transformation(*row) for row in parts.itertuples(index=False)],
        operation="round-trip",
        scope="file",
        route="android",
        variant=variant.mask((printed["algorithm"] == "RC4") & (printed["mode"] == "ECB"), "ecb"),
        size_bytes=(_positive(printed["size_mb"]) * 1e6).round().astype(int),
        time_ns=_positive(printed["cpu_ms"]) * 1e6,
    )
    blowfish = (printed["algorithm"] == "Blowfish") & printed["device"].str.endswith("A20e")
    table.loc[blowfish, "caveat"] = "all modes take about as long, as if the mode were ignored"
    twice = printed.query("table == '6' and mode == 'OFB'")
    twice = twice[twice.duplicated(["device", "key_bits", "size_mb", "cpu_ms"], keep=False)]
    table.loc[twice.index, "caveat"] = "the same row is printed for both paddings"
    return table


def _transformation(cipher: str, key_bits: str, mode: str, padding: str) -> str:
    if scheme := re.fullmatch(r"PBEWith(\w+?)And(.+)", cipher):
        parts = ["pbe", *scheme.groups()]
    elif cipher == "RC4":
        parts = [cipher, key_bits]
    else:
        padding = padding.removesuffix("Padding").replace("No", "")
        parts = [cipher, "" if cipher == "DES" else key_bits, mode, padding]
    return "-".join(filter(None, parts)).lower().replace("_", "-")


def _saraiva2019(printed: pd.DataFrame) -> pd.DataFrame:
    return printed.assign(
        library="cryptopp",
        algorithm=printed["algorithm"].str.lower(),
        hardware=printed["hardware"].mask(printed["aes_hardware"] == "no", "off"),
    )


def _saraiva2019_throughput(printed: pd.DataFrame) -> pd.DataFrame:
    size_mib = printed["size_mib"].astype(int)
    time_ns = size_mib / _positive(printed["mib_per_s"]) * 1e9
    return _saraiva2019(printed).assign(size_bytes=size_mib * 2**20, time_ns=time_ns)


def _saraiva2019_battery(printed: pd.DataFrame) -> pd.DataFrame:
    drain_mah = _positive(printed["drain_mah"])
    return _saraiva2019(printed).assign(operation="round-trip", size_bytes=0, drain_mah=drain_mah)


def _positive(printed: pd.Series) -> pd.Series:
    values = pd.to_numeric(printed, errors="coerce").astype(float)
    for row in values.index[~values.between(0, float("inf"), inclusive="neither")][:1]:
        raise ValueError(f'line {row + 2} has "{printed[row]}" where a positive number belongs')
    return values
