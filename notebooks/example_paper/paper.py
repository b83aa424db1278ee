# %% [markdown]
# # The paper
#
# The figure, table and numbers of `paper/paper.tex`.

# %%
import pandas as pd

from cipherstats.page import Page

page = Page("paper")
times = page.results.times.query("audit != 'excluded'")

# So that it suits any campaign, it takes the task with the most cases. Name your own instead, as in
# TASK = {"algorithm": "aes-128-gcm", "operation": "encrypt"}
COLUMNS = ["algorithm", "operation", "scope", "hardware", "core", "variant"]
TASK = dict(zip(COLUMNS, times.groupby(COLUMNS, observed=True).size().idxmax(), strict=True))

# %% [markdown]
# ## How long does it take?

# %%
own = times.merge(pd.DataFrame([TASK]))
largest = own[own["size_bytes"] == own["size_bytes"].max()]
page.plot("times", TASK)
page.table(
    "largest",
    largest[["device", "kind", "library", "time_ns", "time_ns_low", "time_ns_high"]],
    "Time at the largest size, with its 95% interval.",
)

# Devices are not ranked against each other, so the text is about one.
first = largest[largest["device"] == largest["device"].iloc[0]]
least = first.nsmallest(1, "time_ns")
page.number("taskAlgorithm", least, "algorithm")
page.number("taskOperation", least, "operation")
page.number("taskSize", least, "size_bytes")
page.number("taskCases", len(own))
page.number("leastKind", least, "kind")
device = page.number("leastDevice", least, "device")
library = page.number("leastLibrary", least, "library")
time = page.number("leastTime", least, "time_ns")
page.answer(f"On {device}, the least time at the largest size is {time}, in {library}.")
