# %% [markdown]
# # Throughput
#
# A time is the mean cost of a call, from undisturbed batches and at the core's top clock. Its 95%
# interval allows for the variance between launches and between campaigns. A megabyte is a million
# bytes.
#
# The model is `time = case × (1 + campaign + launch)`, with a t interval over launches. Two
# libraries are compared within rounds. The notebook `by_hand` works one case through.

# %%
from cipherstats import Thresholds, audit, fastest, plots
from cipherstats.core.purposes import is_post_quantum
from cipherstats.page import Page
from cipherstats.present import answers, contrasts, exchanges, views

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# Two times are equivalent if their ratio's whole interval lies within this factor.
THRESHOLDS = Thresholds(equivalent_ratio=1.05)
page = Page("throughput", SELECTION, THRESHOLDS)
# The campaign as the pipeline analysed it, or analysed again if you change either of the above.
results = page.results
findings = results.findings

# %% [markdown]
# ## How fast is each library?

# %%
summary = results.times
rates = views.rates(summary)
page.figures("throughput", plots.throughput(summary))
page.figures("time_per_operation", plots.time_per_operation(summary))
page.table("by_library", views.by_library(summary), views.BY_LIBRARY)
page.table("throughput", rates, "Time per operation and throughput of every case.")
comparison = results.comparison
headline = views.headline(audit.trusted(rates, findings), 2)
page.answer(answers.speeds(headline, comparison) + contrasts.conditions(page.read("campaigns")))

# %% [markdown]
# ## How many cycles does it take?
#
# Cycles come from the CPU's counter where there is one, and else from the clock that is measured
# around each batch. ML-DSA's signing and the search for an RSA key try again until they succeed,
# so each of their calls is timed by itself, and their quartiles stand beside the mean.

# %%
cycles = views.cycles(results.summary)
page.table("cycles", cycles.dropna(subset="cycles").drop(columns="time_ns"), "Cycles of a call.")
page.table("quartiles", views.quartiles(results.summary), "Calls that were timed one by one.")
page.answer(answers.cycles(audit.trusted(cycles, findings)))

# %% [markdown]
# ## Which library is fastest?
#
# A comparison is one task at one size on one device. Libraries are interleaved and are compared
# round by round, which cancels drift, and the tests are corrected for their number by Holm's
# method. A comparison has a clear winner only if one library is shown to be faster than every
# other. Cases that the audit excludes take no part.

# %%
leaders = fastest(audit.trusted(summary, findings), comparison)
page.figures("winners", plots.winners(leaders, thresholds=THRESHOLDS))
page.table(
    "fastest",
    leaders,
    "The library with the least time in each comparison. Lead is the runner-up's time over its "
    "own; it is tied with those not shown to be slower.",
)
page.table(
    "comparison",
    comparison,
    "Every pair of libraries. Ratio is a's time over b's, and the verdict describes a.",
    omit=["route_a", "route_b", "p_holm", "paired", "ratio_plain_low", "ratio_plain_high"],
)
page.answer(answers.winners(leaders))

# %% [markdown]
# ## How do algorithms for one purpose compare?
#
# Within each library, algorithms that can stand in for each other are compared round by round. Of
# more than three, each meets only the one that is most used. They need not be equally strong.

# %%
alike = results.ratios_of("algorithm").drop(columns="factor")
alike = alike[~alike["a"].isin(filter(is_post_quantum, set(alike["a"])))]
page.figures("algorithms", plots.ratios(alike, limit=3))
page.table("algorithms", alike, "Ratio is a's time over b's.", omit=["algorithm"])
page.answer(contrasts.algorithms(alike))

# %% [markdown]
# ## What does a whole key exchange or signature cost?
#
# An exchange is the work of both sides, with fresh keys: generating, encapsulating and
# decapsulating, or else generating and agreeing twice. A signature is signing and verifying. The
# bytes are those of the bare public keys, ciphertexts and signatures that are sent.

# %%
algorithms = page.read("algorithms")
wholes = exchanges.costs(audit.trusted(summary, findings), algorithms)
page.figures("exchanges", plots.exchanges(wholes))
page.table("exchanges", wholes, "The time of both sides together, and the bytes that are sent.")
page.answer(exchanges.answer(wholes))

# %% [markdown]
# ## What does a post-quantum algorithm cost?
#
# Each is set against the classical algorithms of its purpose in the same library. Encapsulating
# and decapsulating each take the place of one agreement, but only the whole exchange counts the
# keys that the two sides generate. The time of sending the bytes is not included.

# %%
quantum = exchanges.against_classical(results.not_excluded, algorithms, THRESHOLDS)
page.figures("post_quantum", plots.ratios(quantum, limit=9))
page.table("post_quantum", quantum, "Ratio is a's time over b's.", omit=["algorithm"])
page.answer(contrasts.post_quantum(quantum))

# %% [markdown]
# ## What do StrongBox and the CPU's AES instructions change?
#
# Keystore's default place for a key is the TEE, on a phone that has one.

# %%
hardware = results.ratios_of("key storage", "hardware")
page.table("hardware", hardware, "Ratio is the time at level a over that at level b.")
page.answer(contrasts.hardware(hardware))

# %% [markdown]
# ## How do libraries compare on devices in general?
#
# Here the device is the unit: each gives one ratio, and the interval comes from the differences
# between devices. It speaks of devices like these, and never joins two kinds.

# %%
general = results.fleet
page.figures("devices", plots.side_by_side(summary))
page.figures("fleet", plots.fleet(general, comparison))
page.table(
    "fleet",
    general[general["devices"] > 1],
    "Ratio is a's time over b's. Least, most and spread say how far the devices differ.",
    omit=["route_a", "route_b"],
)
page.answer(answers.fleet(general))
