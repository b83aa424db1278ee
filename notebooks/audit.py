# %% [markdown]
# # Audit
#
# The same general rules are put to this campaign and to the figures that others printed. A finding
# is evidence that a number needs a second look, and deletes nothing. An *excluded* case stays in
# the tables and is crossed out in the figures, but takes part in no ranking.

# %%
from cipherstats import Thresholds, audit, plots
from cipherstats.audit import views
from cipherstats.page import Page

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# A case is excluded if it is this much faster than all others, or than its other direction.
THRESHOLDS = Thresholds(far_ahead_factor=100, stream_gap_factor=5)
page = Page("audit", SELECTION, THRESHOLDS)

# %% [markdown]
# ## Is any number in this campaign in doubt?

# %%
summary, findings = page.results.times, page.results.findings
doubtful = views.with_peers(summary)
page.figures("throughput", plots.throughput(doubtful, limit=15))
page.figures("time_per_operation", plots.time_per_operation(doubtful, limit=30))
page.table("findings", findings, "Findings in this campaign.", omit=["time_ns"])
page.answer(views.answer(summary, findings))

# %% [markdown]
# ## Is any published number in doubt?
#
# These are the tables of Pérez de Algaba Sierra (2018), Saraiva and others (2019), and Salkanovic
# and others (2021). The rules know nothing about those papers or their code.

# %%
published = page.read("published").dropna(subset="time_ns")
found = views.with_study(audit.findings(published, thresholds=THRESHOLDS), published)
page.figures(
    "published",
    plots.bars(views.rule_bars(found), "cases", "printed values", views.BARS, across_devices=True),
)
page.table("published_by_table", views.by_source(found), "Where each rule finds something.")
page.table("published", found, "Every finding in the published figures.", omit=views.DETAILS)
page.answer(views.study_answer(published, found))
