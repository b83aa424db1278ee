# %% [markdown]
# # Time of day
#
# One day cannot tell a slow hour from a slow moment, however many samples it has. So days are the
# repetitions here, and slots are compared within each day. The model is
# `log time = day + slot + error`.

# %%
from cipherstats import Thresholds
from cipherstats.experiments import simulated, time_of_day
from cipherstats.page import Page
from cipherstats.present.wording import absent

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
THRESHOLDS = Thresholds(least_days=5)
page = Page("time_of_day", SELECTION, THRESHOLDS)
cells = time_of_day.cells(page.read("experiment_samples"))
if cells.empty:
    page.lacks(absent("rounds in time slots", "time-of-day"))

# %% [markdown]
# ## Does speed depend on the time of day?
#
# The test is an analysis of variance of log times, blocked by day, and corrected by Holm's method
# for the number of cases on the device. With fewer than five days there is no test or interval.

# %%
effects = time_of_day.effects(cells, thresholds=THRESHOLDS)
page.figures("days", time_of_day.plot_days(cells))
page.figures("slots", time_of_day.plot_slots(effects))
page.table("slots", effects, "Ratio is the slot's time over that of the average slot.")
page.table("days", cells, "Time per operation in each slot of each day.")
page.answer(time_of_day.answer(effects, thresholds=THRESHOLDS))

# %% [markdown] tags=["example"]
# ## Simulated example: what would a slow night look like?
#
# **No device was measured for this.** It is shown only if the campaign has no time slots. Over
# seven simulated days that differ by about 20%, the night takes 5% longer than other slots.

# %%
if cells.empty:
    week = time_of_day.cells(simulated.days(1, 7, night_ratio=1.05))
    found = time_of_day.effects(week, thresholds=THRESHOLDS)
    page.figures("example_days", time_of_day.plot_days(week))
    page.figures("example_slots", time_of_day.plot_slots(found))
    page.answer(time_of_day.answer(found, thresholds=THRESHOLDS))
