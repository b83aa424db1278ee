# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Overview
#
# What this campaign ran on, what it could measure, and how calm the measurements were.

# %%
from cipherstats import answers, plots, views, warmup_labels
from cipherstats.page import Page

page = Page("overview")

# %% [markdown]
# ## Which devices took part?
#
# A result describes one device. Devices are never pooled, and nor are kinds of device.

# %%
devices = page.read("devices")
page.table("devices", devices, "The devices of this campaign.", omit=["fingerprint"])
page.answer(answers.devices(devices))

# %% [markdown]
# ## What was measured, and what was not?
#
# A case is one library doing one task at one message size. It has a timing only if the output
# of the timed loop passed a check; a wrong output, a crash or a hang makes it *failed*.

# %%
cases = page.read("cases")
counts = views.status_counts(cases)
page.figures("support", plots.support(cases))
page.table("counts", counts, "Cases by library and outcome.")
page.table("not_measured", views.reasons(cases), "Why cases were not measured.")
page.table("software", views.software(cases), "What did the work, and the check it passed.")
page.answer(answers.status(counts))

# %% [markdown]
# ## Had the launches settled?
#
# A launch is one fresh process. It is *warming* or *slowing* if, at any of its sizes, the later
# half of the measured samples is clearly faster or slower than the earlier half. A JIT compiler
# causes the first, heat the second, and a busy machine both. Such launches stay in the results,
# as do samples that changed core or spanned a sleep.

# %%
launches = page.per_device(warmup_labels, "samples")
traces = page.per_device(views.warm_up_traces, "warmup", "samples")
disturbed = page.per_device(views.disturbances, "samples")
page.figures("warm_up", plots.warm_up(traces))
page.table(
    "unsteady_launches",
    launches[launches["label"].isin(["warming", "slowing"])],
    "Launches that had not settled. Change is the later half's time over the earlier half's.",
)
page.answer(answers.steadiness(launches) + answers.disturbances(disturbed))
