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
# # Time against size
#
# The model is *time = fixed cost + cost per byte × size*. It is fitted to each launch by a Gamma
# regression, which weighs a 5% miss alike at every size. The 95% intervals come from the
# differences between launches.

# %%
from cipherstats import KEY, answers, crossovers, launch_medians, plots, size_model, summarize
from cipherstats.page import Page

page = Page("time_against_size")
launches = page.per_device(launch_medians, "samples")
details = ["misfit", "lack_of_fit_p", "sizes", "launches"]

# %% [markdown]
# ## Is time linear in size?
#
# Where the launches agree that a line misses some size by more than 5%, it is restricted to the
# widest range that passes, and the sizes below and above are fitted apart. So is any *costly*
# size, whose cost per byte is over three times a smaller size's.

# %%
segments = size_model.segments(launches)
page.figures("time_against_size", plots.time_against_size(summarize(launches), segments))
page.table(
    "fitted_apart",
    segments[segments["part"].isin(["below", "above", "costly"])],
    "Sizes left out of their series' line. A lone size has all of its time put on its bytes.",
    omit=details,
)
page.answer(answers.linearity(segments))

# %% [markdown]
# ## What does a message cost, and what does a byte cost?

# %%
fits = size_model.main_lines(segments)
page.figures("costs", plots.costs(fits))
page.table(
    "size_model", fits, "The line of each series, and the sizes it covers.", omit=[*details, "part"]
)
page.answer(answers.costs(fits))

# %% [markdown]
# ## Does the faster library change with size?
#
# Two lines cross where a lower cost per byte has made up for a higher fixed cost. The interval is
# Fieller's, and only sizes that both lines cover are considered.

# %%
pairs = crossovers(launches)
page.table("crossovers", pairs, "Where two libraries' lines meet.", omit=["route_a", "route_b"])
page.answer(answers.crossings(pairs))

# %% [markdown]
# ## Do the published phone timings follow a line?
#
# These numbers were measured by others, on their phones: Pérez de Algaba Sierra (2018), Saraiva
# and others (2019), and Salkanovic and others (2021). They are not part of this campaign. A paper
# prints one value per case, so each line is fitted directly, lack of fit cannot be tested, and
# an interval reflects only the scatter about the line. Values that cannot be right are left out.

# %%
published = page.read("published").dropna(subset="time_ns")
unsound = published[~published["sound"]]
page.table(
    "published_left_out",
    unsound.groupby(["study", "table", "caveat", "device", "kind"])
    .size()
    .reset_index(name="values"),
    "Printed values that were not fitted, and why.",
)

# %%
sound = published[published["sound"]]
lines = size_model.fit(sound)
page.figures("published", plots.time_against_size(summarize(sound), lines, limit=24))
page.table(
    "published_size_model",
    lines.merge(sound[[*KEY, "study", "table", "caveat"]].drop_duplicates(KEY)),
    "Lines through the published values. Intervals reflect only scatter about the line.",
    omit=[*details, "lack_of_fit", "basis"],
)
page.answer(answers.published_lines(lines))
