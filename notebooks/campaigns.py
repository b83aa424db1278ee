# %% [markdown]
# # Before and after
#
# This chapter compares each device with itself, across the campaigns under `campaign.with` and
# `imports`. Campaigns with the same `campaign.condition` are repeats, and are pooled.
#
# The model is `time = case × condition × (1 + campaign + launch)`. Campaigns share no rounds, so
# the test is Welch's, and each side brings its own variance between campaigns.

# %%
import pandas as pd

from cipherstats import KEY, Thresholds, plots
from cipherstats.comparisons.factors import COLUMNS
from cipherstats.page import Page
from cipherstats.present import contrasts

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# Two times are equivalent if their ratio's whole interval lies within this factor.
THRESHOLDS = Thresholds(equivalent_ratio=1.05)
page = Page("campaigns", SELECTION, THRESHOLDS)
REPEATS = [*KEY, "size_bytes", "launches", "campaign_sd_measured", "campaign_sd"]
campaigns = page.read("campaigns")
has_several = campaigns.drop_duplicates(["device", "campaign"])["device"].duplicated().any()
if has_several:
    ratios, summary = page.results.ratios_of("condition", "campaign"), page.results.summary
else:
    ratios, summary = pd.DataFrame(columns=COLUMNS), pd.DataFrame(columns=REPEATS)
    page.lacks(
        "No device took part in two campaigns. Measure again under a new campaign.name, and "
        "list this one under campaign.with."
    )

# %% [markdown]
# ## What does a condition change?
#
# Each condition's times hold at the top clock that the device reached under it, so a cap on the
# clock shows. Whatever else differed between the campaigns is part of the ratio too. Each case is a
# test of its own: where nothing changed, up to one in 20 may still be called slower or faster.

# %%
changes = ratios[ratios["factor"] == "condition"].drop(columns="factor")
page.figures("conditions", plots.ratios(changes))
page.table("conditions", changes, "Ratio is the time under a over that under b.")
lacking = "No case was timed under two conditions. campaign.condition names one."
page.answer(contrasts.before_and_after(changes, "condition", THRESHOLDS, lacking))

# %% [markdown]
# ## What changed between campaigns of one condition?
#
# Where the system, the program or a library's version differs, a campaign is no repeat. It is
# compared here all the same, and elsewhere its variant names it.

# %%
changes = ratios[ratios["factor"] == "campaign"].drop(columns="factor")
page.figures("campaigns", plots.ratios(changes, limit=9))
page.table("changes", changes, "Ratio is the time in campaign a over that in b.")
lacking = "No case was timed in two campaigns of one condition."
page.answer(contrasts.before_and_after(changes, "campaign", THRESHOLDS, lacking))

# %% [markdown]
# ## How far do repeats differ?
#
# A one-way analysis of variance gives each case's standard deviation between campaigns. From two
# or three repeats it is rough, so it can widen an interval but never narrows one.

# %%
repeats = summary.dropna(subset="campaign_sd_measured")[REPEATS]
caption = "The standard deviation that repeats show, and that in the interval, as shares."
page.table("repeats", repeats, caption)
page.answer(contrasts.repeats(repeats))

# %% [markdown]
# ## Which campaigns took part?

# %%
page.table("campaigns", campaigns, "Each device's campaigns.", omit=["fingerprint"])
page.answer(contrasts.campaigns(campaigns))
