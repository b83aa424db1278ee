# %% [markdown]
# # Validation of the methods (simulation)
#
# **Everything in this chapter is simulated. No device was measured.** Each experiment's method and
# the naive one are given the same seeded series, whose noise resembles its own past as real
# timings do: 1,000 series with no effect, and 200 with a planted one.

# %%
from cipherstats.experiments import validation
from cipherstats.page import Page

page = Page("validation")

# %% [markdown]
# ## In simulation, do the methods find what is there, and only that?
#
# A test at the 5% level should report a false effect in about 5% of trials. Finding a planted
# effect means little for a method that finds one everywhere.

# %%
rates = validation.all_rates()
page.figures("methods", validation.plot_rates(rates))
page.table("methods", rates, "Simulated: false and found effects, in per cent of trials.")
page.answer(validation.answer(rates))

# %% [markdown]
# ## In simulation, is throttling found, and sized rightly?
#
# Each of 100 phones is soaked three times for half an hour. It loses a fifth of its rate smoothly,
# in steps or by a thermostat, or it loses none. The method was settled on other seeds than these.

# %%
throttles = validation.throttles()
page.table("throttling", throttles, "Simulated: right is the true verdict, and within 3 points.")
page.answer(validation.throttles_answer(throttles))
