# %% [markdown]
# # Time against size
#
# The model is *time = fixed cost + cost per byte × size*. It is fitted to the cases' times by a
# Gamma regression, which weighs a 5% miss alike at every size. The 95% intervals allow for the
# variance between launches and between campaigns. Times hold at the stated clock.

# %%
from cipherstats import KEY, Thresholds, audit, plots, size_model, summarize
from cipherstats.page import Page
from cipherstats.present import answers
from cipherstats.size_model import crossover

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# A line is rejected if it misses a size by this share, with a p-value below this alpha.
THRESHOLDS = Thresholds(tolerated_misfit=0.05, lack_of_fit_alpha=0.01, costly_factor=3)
page = Page("time_against_size", SELECTION, THRESHOLDS)
# The campaign as the pipeline analysed it, or analysed again if you change either of the above.
results = page.results
details = ["intercept_ns", "misfit", "lack_of_fit_p", "sizes", "launches"]

# %% [markdown]
# ## Is time linear in size?
#
# Where the launches agree that a line misses some size by more than 5%, it is restricted to the
# widest range that passes, and the sizes below and above are fitted apart. So is any *costly*
# size, whose cost per byte is over three times a smaller size's.

# %%
summary, segments = results.times, results.segments
page.figures("time_against_size", plots.time_against_size(summary, segments))
page.figures(
    "residuals", plots.residuals(size_model.residuals(summary, segments), thresholds=THRESHOLDS)
)
page.table(
    "fitted_apart",
    segments[segments["part"].isin(["below", "above", "costly"])],
    "Sizes left out of their series' line. A lone size has all of its time put on its bytes.",
    omit=details,
)
page.answer(answers.linearity(segments, THRESHOLDS))

# %% [markdown]
# ## What does a message cost, and what does a byte cost?
#
# A line that does not hold at its series' smallest size has no fixed cost.

# %%
fits = size_model.main_lines(segments)
page.figures("costs", plots.costs(fits))
page.table(
    "size_model", fits, "The line of each series, and the sizes it covers.", omit=[*details, "part"]
)
page.answer(answers.costs(audit.trusted(fits, results.findings)))

# %% [markdown]
# ## Does the faster library change with size?
#
# Two lines cross where a lower cost per byte has made up for a higher fixed cost. The interval is
# Fieller's, and only sizes that both lines cover are considered.

# %%
pairs = crossover.of_lines(results.not_excluded, results.comparison, THRESHOLDS)
page.table("crossovers", pairs, "Where two libraries' lines meet.", omit=["route_a", "route_b"])
page.answer(answers.crossings(pairs))

# %% [markdown]
# ## Do the published phone timings follow a line?
#
# These numbers were measured by others, on their phones: Pérez de Algaba Sierra (2018), Saraiva
# and others (2019), and Salkanovic and others (2021). They are not part of this campaign. A paper
# prints one value per case, so each line is fitted directly, lack of fit cannot be tested, and
# an interval reflects only the scatter about the line. Values that the audit excludes are left out.

# %%
published = page.read("published").dropna(subset="time_ns")
excluded = published[~published["sound"]]
page.table(
    "published_left_out",
    excluded.groupby(["study", "table", "caveat", "device", "kind"], observed=True)
    .size()
    .reset_index(name="values"),
    "Printed values that were not fitted, and the rules of the audit that they break.",
)

# %%
not_excluded = published[published["sound"]]
lines = size_model.fit(not_excluded, thresholds=THRESHOLDS)
page.figures("published", plots.time_against_size(summarize(not_excluded), lines, limit=24))
page.table(
    "published_size_model",
    lines.merge(not_excluded[[*KEY, "study", "table", "caveat"]].drop_duplicates(KEY)),
    "Lines through the published values. Intervals reflect only scatter about the line.",
    omit=[*details, "lack_of_fit", "basis"],
)
page.answer(answers.published_lines(lines, THRESHOLDS))
