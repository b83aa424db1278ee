# %% [markdown]
# # Energy
#
# A device runs idle and under load for equal times, in random order. The energy of an operation
# is the difference in power over the rate of operations. The battery of an unplugged device shows
# what the whole device draws for the work. Power rails show the CPU's share alone, so do not
# compare the two.
#
# For each pair of windows, `energy = (load power − idle power) / rate`, with a t interval.

# %%
from cipherstats import Thresholds
from cipherstats.experiments import energy, sensors, simulated
from cipherstats.page import Page

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
THRESHOLDS = Thresholds(least_counter_steps=3)
page = Page("energy", SELECTION, THRESHOLDS)
windows = page.read("energy_windows")
if windows.empty:
    page.lacks(
        "This campaign measured no energy. Set campaign.suite to energy, with a phone attached."
    )

# %% [markdown]
# ## Which battery sensors could be read?
#
# Vendors differ in the unit and sign of current, so both are inferred from each device's readings.

# %%
sources = sensors.sources(page.read("sensors"), sensors.ELECTRIC)
page.table("sensors", sources, "The source and raw unit of each quantity, or why it has none.")
page.answer(sensors.sources_answer(sources))

# %% [markdown]
# ## How much energy does an operation take?
#
# The charge counter, the current and the rails are measurements. `batterystats` is the system's
# estimate from a model of the phone, and its interval shows only how well that estimate repeats. A
# result is *below resolution* if its interval reaches zero, or if load and idle differ by no more
# than three steps of the counter; longer windows mend both. A pair is left out if the device slept
# or, except for the rails, if a charger was connected.

# %%
estimates = energy.estimates(windows, thresholds=THRESHOLDS)
page.figures("energy", energy.plot_estimates(estimates))
page.table("energy", estimates, "Energy beyond idle, by each method that the device allows.")
page.table("windows", windows, "Every idle and load window.")
page.answer(energy.answer(estimates, page.read("cases")))

# %% [markdown] tags=["example"]
# ## Simulated example: what would a phone's battery show?
#
# **No device was measured for this.** It is shown only if the campaign measured no energy. The
# simulated load draws 1.5 W beyond idle for 1,000 messages of 16 KiB a second, which is 0.096 J per
# MiB. Its `batterystats` is made to be wrong by half, as a model of a phone can be.

# %%
if windows.empty:
    example = energy.estimates(simulated.windows(1, duration_s=300), thresholds=THRESHOLDS)
    page.figures("example_energy", energy.plot_estimates(example))
    page.answer(energy.answer(example, page.read("cases").head(0)))
