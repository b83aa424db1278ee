# %% [markdown]
# # One case, by hand
#
# The other notebooks call the library `cipherstats`. This one does the same sums in plain pandas,
# statsmodels and seaborn, from the raw JSON, and stops if any result differs from the library's.
# Start here to check a number, or to try a model of your own. Where the campaign has no suitable
# data, a step works on a simulation, and its device says *(simulated)*.

# %%
import json
import textwrap
import warnings

import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
from scipy import stats

from cipherstats import Thresholds, size_model
from cipherstats.experiments import jni, soak, worked
from cipherstats.page import Page

# Values to keep, such as "library": ["boringssl"]. The first series that fits is worked through.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": []}
page = Page("by_hand", SELECTION)

# %% [markdown]
# ## What is in a raw line?
#
# A launch is one fresh process, and writes one line for each message size. Each entry under
# `samples` is a batch of calls. Around each batch the payload times a fixed *calibration loop*.

# %% tags=["shown"]
series = worked.series(page)
FIELDS = ["calls", "start_ns", "wall_ns", "cpu_ns", "moved", "slept", "before_ns", "after_ns"]


def batches(lines, part="samples"):
    rows = [
        {"launch": launch, "size_bytes": record["size_bytes"], "sample": number}
        | dict(zip(FIELDS, batch, strict=False))
        for launch, record in zip(lines["launch"], map(json.loads, lines["text"]), strict=True)
        for number, batch in enumerate(record[part])
    ]
    return pd.DataFrame(rows).eval("time_ns = wall_ns / calls")


raw = batches(series.lines)
print(textwrap.fill(series.lines["text"].iloc[0], 100))
page.answer(f"{series.title} has {len(series.lines)} lines, with {len(raw):,} batches in all.")
raw.head()

# %% [markdown]
# ## Which batches count?
#
# A batch is undisturbed if the calibration loop on both sides was within 10% of the device's usual
# best, and the thread kept its core. That best is the 5th percentile of all the device's readings,
# and so the one number that this series cannot supply. A launch needs two such batches. A batch's
# own time never decides.

# %% tags=["shown"]
raw["reading_ns"] = raw[["before_ns", "after_ns"]].max(axis=1)
raw["yardstick"] = raw["reading_ns"] / series.usual_best_ns(raw)
had_the_core = ~raw["moved"] & ~raw["slept"] & (raw["cpu_ns"] >= 0.9 * raw["wall_ns"])
raw["undisturbed"] = (raw["yardstick"] <= 1.1) & had_the_core
of_launch = raw.groupby(["size_bytes", "launch"])["undisturbed"]
used = raw[
    raw["undisturbed"] & (of_launch.transform("sum") >= of_launch.transform("size").clip(upper=2))
]

largest = raw[raw["size_bytes"] == raw["size_bytes"].max()]
with page.drawing(series.title) as axes:
    sns.scatterplot(
        largest, x="launch", y="time_ns", hue="undisturbed", style="undisturbed", ax=axes
    )
    axes.set(ylabel="time per call (ns)", xticks=sorted(set(largest["launch"]))[::2])
page.figures("batches", axes, f"Every batch at the largest size of {series.title}.")
page.answer(f"{len(used):,} of the {len(raw):,} batches are used.")

# %% [markdown]
# ## What is the time, and its interval?
#
# Batches of one launch share its luck, so only launches count as repetitions. The time is the
# geometric mean of the launches' medians, with a t interval on their logarithms. Its standard error
# has two parts: the variance between launches, and that between campaigns. The second depends on
# the whole device; `docs/statistics.md` derives it.

# %% tags=["shown"]
medians = used.groupby(["size_bytes", "launch"], as_index=False)["time_ns"].median()
logs = np.log(medians["time_ns"]).groupby(medians["size_bytes"])
standard_error = np.hypot(logs.sem(), series.summary()["between"].to_numpy())
margin = stats.t.ppf(0.975, logs.count() - 1) * standard_error
centre = logs.mean()
times = np.exp(
    pd.DataFrame(
        {"time_ns": centre, "time_ns_low": centre - margin, "time_ns_high": centre + margin}
    )
)

assert np.allclose(times, series.summary()[times.columns])
page.table("times", series.named(times.reset_index()), "Time per operation, worked by hand.")
page.answer(f"By hand, all {len(times)} times and intervals of the series match the library's.")

# %% [markdown]
# ## What do a message and a byte cost?
#
# The model is `time = fixed + per_byte × size`. Noise grows with the time, so it is a Gamma
# regression with the identity link. Least squares would let the largest size decide the fixed cost.
# It uses the launches that have every size, so that each size has the same launches behind it.

# %% tags=["shown"]
whole = medians[medians.groupby("launch")["size_bytes"].transform("size") == len(times)]
means = np.exp(np.log(whole["time_ns"]).groupby(whole["size_bytes"]).mean())
with warnings.catch_warnings(action="ignore"):
    # statsmodels warns that this link allows negative times.
    gamma = sm.families.Gamma(sm.families.links.Identity())
    design = sm.add_constant(means.index.to_numpy())
    start = sm.WLS(means, design, weights=means**-2).fit().params
    model = sm.GLM(means, design, family=gamma).fit(start, tol=1e-14)
fixed_ns, per_byte_ns = model.params

# No line is rejected here, so that one line is fitted to all sizes.
lenient = Thresholds(tolerated_misfit=np.inf)
[line] = size_model.fit(series.named(whole), thresholds=lenient).to_dict("records")
assert np.allclose(model.mu, line["fixed_ns"] + line["per_byte_ns"] * means.index, rtol=1e-4)
with page.drawing(series.title) as axes:
    sns.scatterplot(whole, x="size_bytes", y="time_ns", ax=axes)
    sizes = np.geomspace(means.index.min(), means.index.max())
    axes.plot(sizes, fixed_ns + per_byte_ns * sizes, color="black")
    axes.set(xscale="log", yscale="log", xlabel="message size (B)", ylabel="time per call (ns)")
page.figures("line", axes, f"The launches of {series.title}, and the line through them.")
page.answer(
    f"A message costs {fixed_ns:.3g} ns and a byte {per_byte_ns:.3g} ns, as in the library."
)

# %% [markdown]
# ## What does a call through JNI add?
#
# Each batch through JNI is followed by a batch of the same work with no crossing, the `baseline`.
# Neighbours meet the same conditions, so their ratio is taken first. The overhead is the difference
# of two geometric means, and its interval comes from each launch's departure from them.

# %% tags=["shown"]
call = worked.jni_call(page)
both = batches(call.lines).assign(baseline_ns=batches(call.lines, "baseline")["time_ns"])
pairs = both.eval("share = baseline_ns / time_ns").groupby("launch")[["time_ns", "share"]].median()
logs = np.log(pairs.eval("baseline_ns = time_ns * share")[["time_ns", "baseline_ns"]])
about_mean = np.exp(logs.mean()) * (1 + logs - logs.mean())
overheads = sm.stats.DescrStatsW(about_mean["time_ns"] - about_mean["baseline_ns"])
low_ns, high_ns = overheads.tconfint_mean()

library = jni.overheads(jni.launches(call.samples)).filter(like="overhead_ns")
assert np.allclose([overheads.mean, low_ns, high_ns], library.iloc[0])
page.answer(
    f"For {call.title}, the crossing adds {overheads.mean:.3g} ns ({low_ns:.3g} to {high_ns:.3g}), "
    "as in the library."
)

# %% [markdown]
# ## Does heat slow the work?
#
# `soak.traces` sets the rate beside each reading of the temperature. Both resemble their own past,
# so the model has lags of both, and a level for each launch:
# `log rate(t) = level + Σ a(i) log rate(t − i) + Σ b(i) temperature(t − i)`. A lasting rise of one
# degree then changes the log rate by `Σ b / (1 − Σ a)`.

# %% tags=["shown"]
soaks = worked.soaks(page)
trace = soak.traces(soaks.samples).eval("log_rate = log(ops_per_s)").set_index(["launch", "window"])
lags = min(8, round((trace.index.get_level_values("window").max() + 1) ** (1 / 3)))


def earlier(column, lag):
    return (
        trace[column].rename(lambda window: window + lag, level="window").rename(f"{column}_{lag}")
    )


own = [earlier("log_rate", lag) for lag in range(1, lags + 1)]
heat = [earlier("cpu_c", lag) for lag in range(lags + 1)]
rows = pd.concat([trace["log_rate"], *own, *heat], axis=1).dropna()
rows -= rows.groupby("launch").transform("mean")
terms = sm.OLS(rows.pop("log_rate"), rows).fit().params
percent = 100 * np.expm1(
    terms.filter(like="cpu_c").sum() / (1 - terms.filter(like="log_rate").sum())
)

[effect] = soak.temperature_effect(soaks.samples).to_dict("records")
assert np.isclose(percent, effect["rate_percent_per_c"])
with page.drawing(soaks.title) as axes:
    sns.scatterplot(trace, x="cpu_c", y="ops_per_s", s=8, linewidth=0, ax=axes)
    axes.set(xlabel="CPU (°C)", ylabel="operations per second")
page.figures("heat", axes, f"Rate against temperature for {soaks.title}.")
page.answer(
    f"For {soaks.title}, a degree changes the rate by {percent:+.2f}%, as in the library, whose "
    f"verdict is: {effect['verdict']}."
)
