# %% [markdown]
# # What an app pays
#
# The other chapters give the steady time of a call that is made again and again. An app also pays
# for its first call, its slowest calls, memory and code. Intervals come from the differences
# between launches, each of which is a fresh process. The model is `log cost = case + launch`.

# %%
from cipherstats.experiments import app_costs
from cipherstats.page import Page
from cipherstats.present.wording import absent

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
page = Page("app_costs", SELECTION)
costs = page.read("app_costs")
if costs.empty:
    page.lacks(absent("measurement of first calls, threads, memory or code", "app"))

# %% [markdown]
# ## How long does the first call take?
#
# The clock starts before the library or its provider is loaded, and stops after one call. Set-up is
# the part before the call. Starting the process is not included.

# %%
first = app_costs.first_calls(costs)
page.figures("first_call", app_costs.plot_first_calls(first))
page.table("first_call", first, "The first call in a fresh process.", omit=["variant"])
page.answer(app_costs.answer(first, "first_ns", "the first call"))

# %% [markdown]
# ## How slow is one call in a hundred?
#
# Each call is timed by itself, so each time includes one reading of the clock, whose cost is in the
# table. A 99th percentile needs 500 calls in a launch.

# %%
single = app_costs.single_calls(costs)
page.figures("single_calls", app_costs.plot_single_calls(single))
page.table("single_calls", single, "Calls timed one by one.", omit=["variant"])
page.answer(app_costs.answer(single, "p99_ns", "the 99th percentile"))

# %% [markdown]
# ## Do more threads do more work?
#
# Each thread has a context and buffers of its own, and the system places it. On a phone, later
# threads land on slower cores.

# %%
rates = app_costs.threads(costs)
page.figures("threads", app_costs.plot_threads(rates))
page.table("threads", rates, "The rate of all threads together.", omit=["variant", "core"])
page.answer(app_costs.answer(rates, "speedup", "the speed-up over one thread"))

# %% [markdown]
# ## How much memory does it take?
#
# This is how far the process's resident memory rises during loading, set-up and one call. It counts
# the pages of code that were touched, and in Java the runtime's own work.

# %%
peaks = app_costs.memory(costs)
page.figures("memory", app_costs.plot_memory(peaks))
page.table("memory", peaks, "Peak resident memory beyond that before.", omit=["variant"])
page.answer(app_costs.answer(peaks, "memory_bytes", "the added memory"))

# %% [markdown]
# ## How much code does one algorithm add?
#
# For native code it is what the linker keeps, given the functions that were called. For Java it is
# the dex of the classes that were loaded. Both are before compression.

# %%
code = app_costs.code_sizes(costs)
page.figures("code_size", app_costs.plot_code_sizes(code))
page.table("code_size", code, "The code for all operations of an algorithm.")
page.answer(app_costs.answer(code, "code_bytes", "the added code"))
