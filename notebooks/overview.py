# %% [markdown]
# # Overview
#
# What this campaign ran on, what it could measure, and how calm the measurements were.

# %%
from cipherstats import Thresholds, audit, plots, warmup_labels
from cipherstats.page import Page
from cipherstats.present import answers, contrasts, views

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# A launch has not settled if its time steps by this factor.
THRESHOLDS = Thresholds(noticeable_change=1.1)
page = Page("overview", SELECTION, THRESHOLDS)

# %% [markdown]
# ## How long do the common algorithms take?
#
# These are the measured algorithms that are most used, one for each purpose.

# %%
results, campaigns = page.results, page.read("campaigns")
headline = views.headline(audit.trusted(results.times, results.findings), 3)
page.table("common", headline, "Time per operation.", omit=["launches"])
page.answer(answers.findings(headline, results.times) + contrasts.conditions(campaigns))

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
# ## Did the work have the core to itself?
#
# A fixed *calibration loop* is timed before and after every batch. A batch is *undisturbed* if
# the loop took within 10% of its usual cycles both times. Times come from those batches, or
# from the calmest ones in a case marked `disturbed`. The time from all batches stands beside them.
# The audit explains each mark.

# %%
calm = results.summary
page.table(
    "marked_cases",
    calm.loc[
        calm["marks"] != "",
        [*results.times.columns.drop("audit"), "undisturbed", "time_all_ns", "marks"],
    ],
    "Cases with a mark, the share of their batches that were undisturbed, and their time from all.",
)
page.table("counters", views.counters(cases), "Whether the CPU's counter could be read.")
page.answer(answers.conditions(calm))

# %% [markdown]
# ## Had the launches settled?
#
# A launch is one fresh process. It is *warming* or *slowing* if, at any of its sizes, its time
# changes level by over 10% after the warm-up has ended. A JIT compiler causes the first, and heat
# the second. A launch is an *outlier* if its time is far from the others'. Such launches stay
# in the results, and widen the intervals.

# %%
launches = page.per_device(warmup_labels, "samples", "warmup")
traces = page.per_device(views.warm_up_traces, "warmup", "samples")
disturbed = page.per_device(views.disturbances, "samples")
page.figures("warm_up", plots.warm_up(traces))
page.table(
    "unsteady_launches",
    launches[launches["label"].isin(["warming", "slowing"]) | launches["unlike"]],
    "Launches that had not settled, or are outliers. Change is the step in time.",
)
page.answer(answers.steadiness(launches) + answers.disturbances(disturbed))
