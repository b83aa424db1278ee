# %% [markdown]
# # Saraiva and others, 2019
#
# *PRISEC: Comparison of Symmetric Key Algorithms for IoT Devices* (doi:10.3390/s19194312) timed six
# authenticated ciphers in Crypto++ on two phones, with and without AES instructions. Devices of the
# kind *published* carry its printed numbers, and all others are this campaign's.

# %%
import pandas as pd

from cipherstats import Thresholds, plots
from cipherstats.page import Page
from cipherstats.studies import claims, effects, saraiva2019, shared

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# Two times are equivalent if their ratio's whole interval lies within this factor.
THRESHOLDS = Thresholds(equivalent_ratio=1.05)
page = Page("saraiva2019", SELECTION, THRESHOLDS, other_conditions=False)
devices = page.read("devices")
printed = shared.printed(page.read("published"), "saraiva2019")
both = saraiva2019.select(shared.join(printed, page.results.times), devices)
times, drains = both.dropna(subset="time_ns"), both.dropna(subset="drain_mah")

# %% [markdown]
# ## How long does each authenticated cipher take?

# %%
caption = "Time per message, in Crypto++ unless another library is named."
page.figures(
    "time", plots.bars(saraiva2019.time_bars(times), "time", "time (ms)", caption, one_scale=True)
)
page.table("throughput", saraiva2019.throughput(times), "Throughput in MiB/s.", omit=["core"])
page.answer(shared.extremes(times, "time_ns", "", shared.lacking("saraiva2019")))

# %% [markdown]
# ## What are AES instructions, a longer key and RC6 over Twofish worth?
#
# Each ratio is of two cases that differ in one thing. The answer and the second table gather them.

# %%
launches = page.results.not_excluded
finalists = times[times["primitive"].isin(["rc6", "twofish"])]
ratios = pd.concat(
    [
        effects.of(times, launches, ["hardware", "key size"], thresholds=THRESHOLDS),
        effects.of(finalists, launches, ["cipher"], thresholds=THRESHOLDS),
    ],
    ignore_index=True,
)
page.table("ratios", ratios, effects.CAPTION, omit=["core"])
page.table("effects", effects.gathered(ratios), "The range of the ratios for each step.")
page.answer(effects.answer(ratios, "saraiva2019"))

# %% [markdown]
# ## How much battery does each take?
#
# The printed drain is Android's own estimate, over 100 round trips at each of 1, 5 and 10 MiB. A
# campaign's is for as many bytes in each direction, from its energy beyond idle at one size.

# %%
windows = page.read("energy_windows")
joules = saraiva2019.energies(windows, devices, thresholds=THRESHOLDS)
measured = saraiva2019.drains(joules, windows)
page.table("battery", saraiva2019.battery(drains, measured), "Drain for the study's workload.")
page.table("energy", joules[saraiva2019.ENERGY_COLUMNS], "Energy beyond idle in this campaign.")
page.answer(saraiva2019.drain_answer(drains, measured))

# %% [markdown]
# ## Which cipher takes the least energy for a given length of key?

# %%
choices = saraiva2019.by_strength(joules)
page.table("by_strength", choices, "The least energy to encrypt. Intervals that overlap tie.")
page.answer(saraiva2019.strength_answer(choices))

# %% [markdown]
# ## Do the claims of Saraiva and others stand?
#
# In each comparison, one direction at one size, the best key size of the claimed cipher meets the
# best of all the others.

# %%
verdicts = saraiva2019.claims(times, drains, joules, thresholds=THRESHOLDS)
page.answer(claims.answer(verdicts))
page.table("claims", verdicts, claims.CAPTION)
