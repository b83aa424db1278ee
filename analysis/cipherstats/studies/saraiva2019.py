"""Saraiva and others (2019): authenticated ciphers, with and without AES instructions."""

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, ENDS, as_text
from cipherstats.core.names import with_traits
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.experiments import energy
from cipherstats.present import views
from cipherstats.present.wording import absent, listed, sentences, with_unit
from cipherstats.studies import shared
from cipherstats.studies.claims import Claim, Hearing, Ranking, Verdict, judge, printed_noise

_NAMES = {
    "rc6": "RC6",
    "twofish": "Twofish",
    "speck": "SPECK",
    "lea": "LEA",
    "chacha20": "ChaCha20-Poly1305",
}
# The study names Ascon as the next to measure.
_CIPHERS = ["aes", *_NAMES, "ascon"]
_AES = {True: "AES with its instructions", False: "AES without them"}
# Its drain is over 100 round trips at each of 1, 5 and 10 MiB.
_WORKLOAD_MIB = 100 * (1 + 5 + 10)
_MIB = 2**20
ROWS = ["library", "algorithm", "hardware", "core", "variant", "operation"]
DRAIN_COLUMNS = [*DEVICE, "algorithm", "hardware", "drain_mah", "table"]
ENERGY_COLUMNS = [*DEVICE, *ROWS, "size_bytes", "method"] + [f"joules_per_mib{end}" for end in ENDS]


def select(table: pd.DataFrame, devices: pd.DataFrame, any_library: bool = False) -> pd.DataFrame:
    """The study's cases from 1 MiB up and its battery rows, with a flag `aes_instructions`.

    On a device without Crypto++, the libraries that also ran with the instructions off stand in.
    """
    table = with_traits(as_text(table))
    own = table[
        table["primitive"].isin(_CIPHERS)
        & (table["mode"].isin(["gcm", "poly1305"]) | (table["primitive"] == "ascon"))
        & (table["scope"] == "message")
        & ((table["size_bytes"] >= _MIB) | (table["size_bytes"] == 0))
    ]
    switched = (own["hardware"] == "off").groupby([own["device"], own["library"]]).transform("any")
    is_usual = (own["library"] == "cryptopp") | (own["primitive"] == "ascon")
    has_usual = (own["library"] == "cryptopp").groupby(own["device"]).transform("any")
    own = own[is_usual | (~has_usual & (switched | any_library))]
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


def energies(
    windows: pd.DataFrame, devices: pd.DataFrame, *, thresholds: Thresholds = USUAL
) -> pd.DataFrame:
    """The campaign's energy per operation, by each method that resolved it."""
    estimates = energy.estimates(windows, thresholds=thresholds)
    return select(estimates[estimates["outcome"] == "resolved"], devices, True).assign(audit="")


def drains(joules: pd.DataFrame, windows: pd.DataFrame) -> pd.DataFrame:
    """What the study's workload would drain, from the energy per MiB of both directions."""
    same = [*DEVICE, "library", "algorithm", "hardware", "size_bytes", "method", "name"]
    rows = joules[joules["operation"].isin(["encrypt", "decrypt"])]
    rows = rows[rows.groupby(same)["operation"].transform("nunique") == 2]
    table = rows.groupby(same, as_index=False, sort=False)[ENERGY_COLUMNS[-3:]].sum()
    volts = table.join(as_text(windows).groupby(DEVICE)["voltage_v"].mean(), on=DEVICE)["voltage_v"]
    joules_of = {end: _WORKLOAD_MIB * table[f"joules_per_mib{end}"] for end in ENDS}
    mah = {f"drain_mah{end}": joules_of[end] / energy.COULOMBS_PER_MAH / volts for end in ENDS}
    return table[same].assign(**mah, audit="", size_bytes=0).dropna(subset="drain_mah")


def battery(printed: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    columns = [*DRAIN_COLUMNS, "drain_mah_low", "drain_mah_high", "library", "method"]
    return pd.concat([printed, measured]).reindex(columns=columns)


def drain_answer(printed: pd.DataFrame, measured: pd.DataFrame) -> list[str]:
    ours = [energy.by_one_method(own) for _, own in measured.groupby(DEVICE)]
    return shared.extremes(pd.concat([printed, *ours]), "drain_mah", " mAh", "No drain is known.")


def by_strength(joules: pd.DataFrame) -> pd.DataFrame:
    """Per device and least length of key, the cipher that encrypts with the least energy."""
    found = []
    for _, own in joules[joules["operation"] == "encrypt"].groupby(DEVICE):
        own = energy.by_one_method(own)
        key_bits = own["key_bits"].replace(0, 128).mask(own["primitive"] == "chacha20", 256)
        for least in (128, 192, 256):
            ranked = own[key_bits >= least].sort_values("joules_per_mib").to_dict("records")
            for best in ranked[:1]:
                most = best["joules_per_mib_high"]
                tied = [row["name"] for row in ranked[1:] if row["joules_per_mib_low"] <= most]
                found.append(best | {"least_key_bits": least, "tied_with": "; ".join(tied)})
    columns = [*DEVICE, "least_key_bits", "name", *ENERGY_COLUMNS[-4:], "tied_with"]
    return pd.DataFrame(found, columns=columns)


def strength_answer(table: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        return "among the ciphers whose energy was resolved, " + listed(
            [
                f"with a key of {row['least_key_bits']} bits or more, {row['name']} takes "
                + with_unit(row, "joules_per_mib", " J per MiB")
                + (f", in a tie with {row['tied_with']}" if row["tied_with"] else ", the least")
                for row in rows.to_dict("records")
            ]
        )

    return sentences(table, sentence, absent("energy of these ciphers", "saraiva2019-battery"))


def _claims(predicate: str, tables: str, suite: str) -> list[Claim]:
    others = tuple(_NAMES.values())
    light = (_NAMES["chacha20"], _NAMES["speck"])
    rest = (_AES[False], *(each for each in others if each not in light))
    return [
        Claim(f"With AES instructions, AES {predicate}", tables, suite, (_AES[True],), others),
        Claim(f"Without them, ChaCha20-Poly1305 or SPECK {predicate}", tables, suite, light, rest),
    ]


OF_TIME = _claims("is fastest", "its tables of throughput, 2, 4, A1 and A2", "saraiva2019")
OF_BATTERY = _claims(
    "drains the least battery", "its tables of drain, 3 and 5", "saraiva2019-battery"
)


def claims(
    times: pd.DataFrame,
    drains: pd.DataFrame,
    joules: pd.DataFrame,
    *,
    thresholds: Thresholds = USUAL,
) -> pd.DataFrame:
    same = ["operation", "core", "size_bytes"]
    # In GCM and Poly1305, both directions do the same work.
    noise = printed_noise(times, ["algorithm", "hardware", "size_bytes"], DEVICE)
    times, drains = (_entries(table.join(noise, on=DEVICE)) for table in (times, drains))
    measured = [energy.by_one_method(own) for _, own in joules.groupby(DEVICE)]
    battery = pd.concat([drains, *map(_entries, measured)], ignore_index=True)

    def of_battery(claim: Claim) -> Hearing:
        def test(rows: pd.DataFrame) -> Verdict:
            value = "drain_mah" if rows["drain_mah"].notna().any() else "joules_per_operation"
            return Ranking(claim, same, value).test(rows, thresholds)

        return Ranking(claim, same).hearing(battery, thresholds)._replace(test=test)

    of_time = [Ranking(each, same).hearing(times, thresholds) for each in OF_TIME]
    return judge([*of_time, *map(of_battery, OF_BATTERY)])


def _entries(table: pd.DataFrame) -> pd.DataFrame:
    aes = table["aes_instructions"].map(_AES)
    return table.assign(
        candidate=table["primitive"].map(_NAMES).mask(table["primitive"] == "aes", aes)
    )
