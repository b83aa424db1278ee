# %% [markdown]
# # Salkanovic and others, 2021
#
# *Analysis of Cryptography Algorithms Implemented in Android Mobile Application*
# (doi:10.5755/j01.itc.50.4.29464) encrypted and decrypted files with Android's default providers on
# two phones. Devices of the kind *published* carry its printed thread CPU times. All others are
# this campaign's, by the same clock unless they were imported without it.
# A library other than the platform's is named.

# %%
from cipherstats import Thresholds, plots
from cipherstats.page import Page
from cipherstats.studies import claims, effects, salkanovic2021, shared

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# Two times are equivalent if their ratio's whole interval lies within this factor.
THRESHOLDS = Thresholds(equivalent_ratio=1.05)
page = Page("salkanovic2021", SELECTION, THRESHOLDS, other_conditions=False)
printed = shared.printed(page.read("published"), "salkanovic2021")
results = salkanovic2021.by_cpu_time(page.results)
summary = salkanovic2021.select(shared.join(printed, results.times))
omit = ["core", "route"]

# %% [markdown]
# ## How long does a file take to encrypt and decrypt?
#
# The answer compares each cipher's fastest transformation. The study only plotted ChaCha20, so
# there are no printed values of it.

# %%
bars = salkanovic2021.mode_bars(summary)
caption = "Round trip of a file by mode and padding. Each cipher has a scale of its own."
page.figures("modes", plots.bars(bars, "time", "time (ms)", caption))
bars, caption = salkanovic2021.chacha_bars(summary), "ChaCha20's round trip by size and device."
page.figures("chacha20", plots.bars(bars, "time", "time (ms)", caption, across_devices=True))
page.table(
    "times",
    salkanovic2021.times(summary),
    "Round trip by key, mode and padding.",
    omit=[*omit, "key_bits", "mode", "padding"],
)
page.table(
    "password_based",
    salkanovic2021.times(summary, password_based=True),
    "Round trip of the password-based schemes.",
    omit=omit,
)
best = salkanovic2021.best_of_each(summary)
page.answer(shared.extremes(best, "time_ns", "", shared.lacking("salkanovic2021")))

# %% [markdown]
# ## Which cipher is fastest at each size?
#
# Each enters with its fastest transformation. Printed values tie unless they differ by more than
# rows that do the same work, such as RC4 under two lengths of key.

# %%
winners = salkanovic2021.winners(summary, thresholds=THRESHOLDS)
page.table("winners", winners, "The cipher with the least time, and those that it does not beat.")
page.answer(salkanovic2021.winner_answer(winners))

# %% [markdown]
# ## What do the mode, the key's size and the iterations cost?
#
# Each ratio is of two cases that differ in one thing. The answer and the second table gather them.

# %%
factors = ["mode", "key size", "iterations"]
ratios = effects.of(summary, results.not_excluded, factors, thresholds=THRESHOLDS)
page.table("ratios", ratios, effects.CAPTION, omit=[*omit, "operation", "scope"])
page.table("effects", effects.gathered(ratios), "The range of the ratios for each step.")
page.answer(effects.answer(ratios, "salkanovic2021"))

# %% [markdown]
# ## Does the padding change more than it should?
#
# A padding touches one block of a file. If it changes the time of a large file by half or more,
# another provider probably served it. A campaign records which one did.

# %%
gaps = salkanovic2021.padding_gaps(summary, page.read("cases"))
page.table("padding", gaps, "Ratio is the time with ISO 10126 over that with PKCS5.", omit=["core"])
page.answer(salkanovic2021.padding_answer(gaps))

# %% [markdown]
# ## Do the claims of Salkanovic and others stand?
#
# Ciphers, modes and keys meet at the largest size, and iteration counts at the smallest. A cipher
# enters with its fastest transformation, and ChaCha20 without Poly1305.

# %%
verdicts = salkanovic2021.claims(summary, thresholds=THRESHOLDS)
page.answer(claims.answer(verdicts))
page.table("claims", verdicts, claims.CAPTION)
