# %% [markdown]
# # Oulehla and Malaník
#
# *Comparison of cryptographic methods Triple DES, AES and a method based on the arithmetic of
# elliptic curves (ECC) on the Android mobile platform* encrypted files of several types and sizes.
# Its clock covers reading, making the key, encrypting and writing.

# %%
from cipherstats import Thresholds, crossovers, plots, ratios, size_model
from cipherstats.page import Page
from cipherstats.studies import claims, effects, oulehla

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# Two times are equivalent if their ratio's whole interval lies within this factor.
THRESHOLDS = Thresholds(equivalent_ratio=1.05)
page = Page("oulehla", SELECTION, THRESHOLDS, other_conditions=False)
results = page.results
batches = oulehla.as_libraries(
    oulehla.not_excluded(page.per_device(oulehla.select, "samples"), results.findings)
)
launches = oulehla.by_launch(batches)

# %% [markdown]
# ## What did Oulehla and Malaník print?

# %%
printed = oulehla.printed()
caption = "ECIES, as the study's text gives it. A missing value is not printed there."
page.figures(
    "printed", plots.bars(oulehla.printed_bars(printed), "value", "", caption, across_devices=True)
)
page.table("printed", printed, caption)
page.answer(oulehla.printed_answer(printed))

# %% [markdown]
# ## How much slower is the first iteration?
#
# The study drops it, and so do all other results here. It is the first batch that a fresh process
# records, after the library has been loaded and tried on a small message.

# %%
warmup = page.per_device(oulehla.select, "warmup")
firsts = oulehla.first_iterations(batches, warmup)
page.figures("iterations", oulehla.plot_iterations(oulehla.iterations(batches, warmup)))
page.table("first_iteration", firsts, "The first batch over the later median.", omit=oulehla.SAME)
page.answer(oulehla.first_answer(firsts))

# %% [markdown]
# ## How does a file's time grow with its size?
#
# File types are averaged within each round. The lines are those of the notebook
# `time_against_size`, and their meetings have Fieller's intervals.

# %%
fits = size_model.fit(launches, thresholds=THRESHOLDS)
crossings = crossovers(launches, thresholds=THRESHOLDS)
page.figures("lines", oulehla.plot_lines(launches, fits, crossings))
page.table("lines", fits, "The line of each algorithm.", omit=oulehla.FIT_DETAILS)
page.table(
    "intersections", crossings, "Where two algorithms' lines meet.", omit=oulehla.CROSSING_DETAILS
)
page.answer(oulehla.line_answer(fits))

# %% [markdown]
# ## What do buffering and the storage cost?
#
# Each ratio is of two cases that differ in one thing. A suite must name an SD card's folder.

# %%
found = ratios(
    oulehla.select(results.not_excluded), ["buffering", "storage"], thresholds=THRESHOLDS
)
page.table("ratios", found, effects.CAPTION, omit=["operation", "scope"])
page.answer(effects.answer(found, "oulehla"))

# %% [markdown]
# ## Does the type of file matter?
#
# Each algorithm has a test of its own at 5%, as in the study, with the round as a block.

# %%
tests = oulehla.file_type_tests(batches)
page.table("file_types", tests, "Whether the file's type changes its time.", omit=oulehla.SAME)
page.answer(oulehla.file_type_answer(tests))

# %% [markdown]
# ## Do the claims of Oulehla and Malaník stand?

# %%
verdicts = oulehla.claims(launches, fits, thresholds=THRESHOLDS)
page.answer(claims.answer(verdicts))
page.table("claims", verdicts, claims.CAPTION)
