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
# # Time of day
#
# One day cannot tell a slow hour from a slow moment, however many samples it has. So days are the
# repetitions here, and slots are compared within each day.

# %%
from cipherstats.experiments import answers, plots, time_of_day
from cipherstats.page import Page

page = Page("time_of_day")
cells = time_of_day.cells(page.read("experiment_samples"))

# %% [markdown]
# ## Does speed depend on the time of day?
#
# The test is an analysis of variance of log times, blocked by day, and corrected by Holm's method
# for the number of cases on the device. With fewer than five days there is no test or interval.

# %%
effects = time_of_day.effects(cells)
page.figures("days", plots.days(cells))
page.figures("slots", plots.slots(effects))
page.table("slots", effects, "Ratio is the slot's time over that of the average slot.")
page.table("days", cells, "Time per operation in each slot of each day.")
page.answer(answers.slots(effects))
