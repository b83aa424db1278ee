# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Pérez de Algaba Sierra, 2018
#
# *Performance evaluation of cryptographic algorithms on Android devices*, a bachelor thesis, timed
# five libraries on four phones. Devices of the kind *published* carry its printed numbers, and all
# others are this campaign's. The notebooks `heat` and `time_of_day` draw its other experiments.

# %%
from cipherstats import plots
from cipherstats.page import Page
from cipherstats.studies import claims, perez2018, shared

page = Page("perez2018")
printed = shared.printed(page.read("published"), "perez2018")
summary = shared.join(perez2018.select(printed), page.per_device(perez2018.spread, "samples"))
experiments = page.read("experiment_samples")

# %% [markdown]
# ## Which of the thesis's cases are there, and on which devices?

# %%
page.figures("support", plots.support(perez2018.support(printed, page.read("cases"))))
page.table("devices", shared.devices(page.read("devices"), summary, "perez2018"), "The devices.")
page.answer(shared.coverage(summary, "perez2018"))

# %% [markdown]
# ## How fast is each library on the thesis's cases?
#
# The thesis prints the worst, mean and best of 30 windows. For a campaign these are its slowest
# sample, its estimate and its fastest sample. The notebook `audit` explains each cross.

# %%
rates = perez2018.rates(summary)
page.figures("rates", plots.rate_boxes(rates))
page.table(
    "worst_mean_best",
    rates,
    "Worst, mean and best rate.",
    omit=["lower_quartile", "upper_quartile", "core", "route"],
)
page.answer(
    shared.extremes(perez2018.with_messages(rates), "mean", " MB/s", "No rate was measured.")
)

# %% [markdown]
# ## How long does a string take through JNI and back?

# %%
trips = perez2018.round_trips(printed, experiments)
caption = "Time to pass a String of each size to C and back."
page.figures(
    "jni", plots.bars(perez2018.trip_bars(trips), "time", "time (µs)", caption, across_devices=True)
)
page.table("jni", trips, caption, omit=["name"])
page.answer(shared.extremes(trips, "time_ns", "", "No round trip was timed."))

# %% [markdown]
# ## Do the thesis's claims stand?
#
# A contest is one direction at one size. One clear loss contradicts a claim to be fastest, and
# values that the audit excludes count for nothing.

# %%
verdicts = perez2018.claims(summary, trips, experiments)
page.answer(claims.answer(verdicts))
page.table("claims", verdicts, claims.CAPTION)
