"""Saraiva and others (2019): authenticated ciphers, with and without AES instructions."""

import pandas as pd

from cipherstats import labels, views
from cipherstats.experiments import energy
from cipherstats.keys import DEVICE, ENDS, as_text
from cipherstats.names import with_traits
from cipherstats.studies import shared
from cipherstats.studies.claims import judge, ranks_first

_CIPHERS = ["aes", "rc6", "twofish", "speck", "lea", "chacha20"]
_MIB = 2**20
ROWS = ["library", "algorithm", "hardware", "core", "variant", "operation"]
DRAIN_COLUMNS = [*DEVICE, "algorithm", "hardware", "drain_mah", "table"]
ENERGY_COLUMNS = [*DEVICE, *ROWS, "size_bytes", "method"] + [f"joules_per_mib{end}" for end in ENDS]


def select(table: pd.DataFrame, devices: pd.DataFrame) -> pd.DataFrame:
    """The study's cases from 1 MiB up and its battery rows, with a flag `aes_instructions`.

    On a device without Crypto++, the libraries that also ran with the instructions off stand in.
    """
    table = with_traits(as_text(table))
    own = table[
        table["primitive"].isin(_CIPHERS)
        & table["mode"].isin(["gcm", "poly1305"])
        & (table["scope"] == "message")
        & ((table["size_bytes"] >= _MIB) | (table["size_bytes"] == 0))
    ]
    switched = (own["hardware"] == "off").groupby([own["device"], own["library"]]).transform("any")
    own = own[switched | (own["library"] == "cryptopp")]
    own = shared.preferred(own, own["library"] != "cryptopp")
    features = as_text(devices).reindex(columns=["device", "crypto_features"]).dropna()
    lacking = features.loc[~features["crypto_features"].astype("str").str.contains("aes"), "device"]
    is_aes = own["primitive"] == "aes"
    able = is_aes & (own["hardware"] == "auto") & ~own["device"].isin(lacking)
    manner = able.map({True: ", hardware", False: ", software"}).astype("str").where(is_aes, "")
    own = own.assign(
        aes_instructions=able,
        name=shared.with_library(own["algorithm"] + manner, own, "cryptopp"),
        order=own["primitive"].map(_CIPHERS.index),
    )
    # The other ciphers have no use for the switch, so a second run of them adds nothing.
    own = own.sort_values(
        [*DEVICE, "library", "order", "hardware", "key_bits", "size_bytes"], kind="stable"
    )
    once = [name for name in [*DEVICE, *ROWS, "size_bytes", "method"] if name in own]
    once[once.index("hardware")] = "aes_instructions"
    return own.drop_duplicates(once, ignore_index=True)


def time_bars(times: pd.DataFrame) -> pd.DataFrame:
    ordered = pd.concat([times[times["operation"] == each] for each in ("encrypt", "decrypt")])
    return shared.in_unit(ordered, 1e6).assign(
        panel=ordered["operation"],
        row=ordered["name"],
        group=ordered["size_bytes"].map(labels.size),
    )


def throughput(times: pd.DataFrame) -> pd.DataFrame:
    """In MiB/s, as the study prints it."""
    rates = views.rates(times)
    for end in ENDS:
        rates[f"rate{end}"] = rates[f"rate_mb_per_s{end}"] * 1e6 / _MIB
    return shared.by_size(rates, ROWS, "rate")


def energies(windows: pd.DataFrame, devices: pd.DataFrame) -> pd.DataFrame:
    """The campaign's energy per operation, by each method that resolved it."""
    estimates = energy.estimates(windows)
    return select(estimates[estimates["outcome"] == "resolved"], devices).assign(audit="")


def claims(times: pd.DataFrame, drains: pd.DataFrame, joules: pd.DataFrame) -> pd.DataFrame:
    same = ["library", "operation", "core", "size_bytes"]
    battery = [(drains, "drain_mah", same), (joules, "joules_per_operation", [*same, "method"])]
    measures = {"is fastest": [(times, "time_ns", same)], "drains the least battery": battery}
    found = []
    for with_instructions in (True, False):
        subject = (
            "With AES instructions, AES"
            if with_instructions
            else "Without them, ChaCha20-Poly1305 or SPECK"
        )
        for predicate, sources in measures.items():
            found += [
                _judge(f"{subject} {predicate}", _entries(table, with_instructions), value, contest)
                for table, value, contest in sources
            ]
    table = pd.concat(found, ignore_index=True)
    # One source's lack of data is no news where the other has some.
    has_data = table.groupby("claim")["kind"].transform("max") != ""
    return table[(table["kind"] != "") | ~has_data].drop_duplicates(ignore_index=True)


def _judge(claim: str, entries: pd.DataFrame, value: str, contest: list[str]) -> pd.DataFrame:
    return judge(
        claim, entries, lambda rows: ranks_first(rows, contest, value), "It was not measured."
    )


def _entries(table: pd.DataFrame, with_instructions: bool) -> pd.DataFrame:
    """The devices on which AES ran that way, with it and the other ciphers."""
    is_aes = table["primitive"] == "aes"
    wanted = is_aes & (table["aes_instructions"] == with_instructions)
    rows = table[(wanted | ~is_aes) & table["device"].isin(table.loc[wanted, "device"])]
    claimed = ["aes"] if with_instructions else ["chacha20", "speck"]
    return rows.assign(claimed=rows["primitive"].isin(claimed))
