"""Whether a phone's specification predicts its speed, as Ometov and others asked."""

import math

import numpy as np
import pandas as pd
from scipy import special, stats

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, as_text
from cipherstats.stats.intervals import ALPHA
from cipherstats.studies import claims as verdicts
from cipherstats.studies.claims import CONTRADICTS, SUPPORTS, UNDECIDED, Claim, Verdict

_FEWEST_PHONES = 8
# A rank correlation within this of zero explains under a quarter of the variation.
_WEAK = 0.5
_TRAITS = {
    "android_version": ("Android version", "its comparison of devices"),
    "ram_mib": ("RAM", "its comparison of devices"),
    "top_ghz": ("The CPU's top clock", "our question, after its comparison of devices"),
}


def claims(summary: pd.DataFrame, devices: pd.DataFrame) -> pd.DataFrame:
    """A row per trait, for all phones together."""
    facts = as_text(devices).reindex(columns=[*DEVICE, "android_version", "ram_mib", "clusters"])
    version, clusters = (facts[name].astype("str") for name in ("android_version", "clusters"))
    facts["android_version"] = pd.to_numeric(version.str.extract(r"^(\d+(?:\.\d+)?)")[0])
    clocks = clusters.str.extractall(r"([\d.]+) GHz")[0].astype("float64")
    facts["top_ghz"] = clocks.groupby(level=0).max()
    phones = _slowness(summary).merge(facts)
    rows = []
    for trait, (title, section) in _TRAITS.items():
        known = phones.dropna(subset=trait)
        contenders = (f"{_FEWEST_PHONES} phones that differ in it",)
        claim = Claim(f"{title} does not predict speed", section, "ometov2021", contenders)
        name, kind = (labels.count(len(known), "phone"), "phone") if len(known) else ("", "")
        rows.append((claim, name, kind, _predicts(known[trait], known["slowness"])))
    return verdicts.table(rows)


def _slowness(summary: pd.DataFrame) -> pd.DataFrame:
    """Each phone's mean log time over the cases that all phones have."""
    rows = summary[(summary["kind"] == "phone") & (summary["audit"] != "excluded")]
    case = [name for name in CASE if name not in DEVICE]
    common = rows[rows.groupby(case)["device"].transform("nunique") == rows["device"].nunique()]
    logs = common.assign(slowness=np.log(common["time_ns"]))
    return logs.groupby(DEVICE)["slowness"].mean().reset_index()


def _predicts(trait: pd.Series, slowness: pd.Series) -> Verdict:
    if len(trait) < _FEWEST_PHONES or min(trait.nunique(), slowness.nunique()) < 2:
        needed = f"It takes the suite ometov2021 on {_FEWEST_PHONES} phones that differ in it"
        return Verdict(UNDECIDED, f"{needed}; there are {len(trait)} that share a case.")
    rho = float(np.clip(stats.spearmanr(trait, slowness).statistic, -0.999, 0.999))
    # Fisher's transformation, with Bonett and Wright's error for a rank correlation.
    reach = special.ndtri(1 - ALPHA / 2) * math.sqrt((1 + rho**2 / 2) / (len(trait) - 3))
    low, high = np.tanh(np.arctanh(rho) + np.array([-reach, reach]))
    evidence = f"Its rank correlation with time is {rho:.2f} ({low:.2f} to {high:.2f})."
    if low > -_WEAK and high < _WEAK:
        return Verdict(SUPPORTS, evidence)
    return Verdict(CONTRADICTS if low > 0 or high < 0 else UNDECIDED, evidence)
