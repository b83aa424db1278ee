# %% [markdown]
# # Heat
#
# A soak is work without a break. Sensors are read on the device, on the clock that times the work.
# One that is missing is named with its reason; nothing stands in for it.

# %%
from cipherstats import Thresholds
from cipherstats.core.keys import CASE
from cipherstats.experiments import preheat, sensors, simulated, soak
from cipherstats.page import Page
from cipherstats.present.wording import absent
from cipherstats.timing import heat

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# A soak has slowed once its rate stays below this share of its early rate.
THRESHOLDS = Thresholds(slowed_share=0.95)
page = Page("heat", SELECTION, THRESHOLDS)
samples = page.read("experiment_samples")
if not samples["experiment"].isin(["soak", "preheat"]).any():
    page.lacks(absent("soak", "soak"))

# %% [markdown]
# ## Does the device slow under continuous load?
#
# The *early* rate is the median of the best three windows in a row, within the first third of a
# soak, or of a briefer stretch if the clock fell sooner than that. The *sustained* rate is the mean
# of the last third. A soak *slowed* at the point from which its rate is on balance 5% below the
# early one. The clock is measured around every batch. Intervals are across soaks.

# %%
table = page.results.heat
steps = soak.telling(soak.steps(samples), table)
page.figures("soak", soak.plot_rates(steps, table))
page.figures("temperature", soak.plot_temperatures(steps))
page.table(
    "soak",
    table.drop(columns=table.filter(regex="^(percent_per_c|correlation)").columns),
    "Sustained is a share of the early rate. When it slowed is over the soaks that did.",
    omit=["variant", *table.filter(regex="^(early_|watched|throttled_after)")],
)
page.answer(soak.answer(table))

# %% [markdown]
# ## Does the rate move with the temperature?
#
# Both traces resemble their own past, so the usual interval of a correlation would find an effect
# in most soaks that have none. Here each soak gives one correlation and one slope of
# `log rate = a + b × temperature`, and the interval is across soaks. A thermostat holds the
# temperature still, and so can cost much speed with little correlation. Anything else that drifts
# during a soak can pass for heat; the next section rules that out.

# %%
points = soak.warmed_up(steps, heat.launches(samples, thresholds=THRESHOLDS))
moves = soak.telling(table, table).dropna(subset="correlation")
moves = moves[[*CASE, "launches", *moves.filter(regex="^(percent_per_c|correlation)")]]
page.figures("against_temperature", soak.plot_against_temperature(points, table))
page.table("temperature_effect", moves, "The rate against the temperature.", omit=["variant"])
page.answer(soak.temperature_answer(table))

# %% [markdown]
# ## Does heating the device slow it?
#
# Each round has a run after load on all cores and a run after an equal rest, in random order.

# %%
pairs = preheat.effect(samples, thresholds=THRESHOLDS)
page.figures("preheat", preheat.plot_effect(pairs))
page.table("preheat", pairs, "Ratio is the preheated time over the cooled one.")
page.answer(preheat.answer(pairs))

# %% [markdown]
# ## How much was measured while throttled?
#
# A measurement is throttled if Android reported a thermal status, or its core's frequency was
# capped, while it ran. It stays in the results. Before each round the device waits, up to a
# limit, until it is back near its starting temperature.

# %%
cases = page.read("cases")
counts = sensors.throttling(cases, page.read("waits"))
page.table("throttling", counts, "Throttled measurements, and waits to cool.")
page.table("throttled", sensors.throttled_cases(cases), "The measurements that ran throttled.")
page.answer(sensors.throttling_answer(counts))

# %% [markdown]
# ## Which thermal sensors could be read?
#
# The CPU's zone must be named as one and must warm under load. Of those, the one that warmed most
# serves for the whole campaign.

# %%
sources = sensors.sources(page.read("sensors"), sensors.THERMAL)
page.table("sensors", sources, "The source of each quantity, or why it has none.")
page.table("zones", page.read("zones"), "Every thermal zone, and why it was not chosen.")
page.answer(sensors.sources_answer(sources))

# %% [markdown] tags=["example"]
# ## Simulated example: what would a phone that throttles show?
#
# **No device was measured for this.** It is shown only if no soak of the campaign has a
# temperature. The simulated phone starts slowly, and then loses a fifth of its clock in steps.

# %%
if steps["cpu_c"].isna().all():
    example = simulated.as_soaks(simulated.throttling(3, "steps", slow_start=True))
    soaks, steps = heat.launches(example, thresholds=THRESHOLDS), soak.steps(example)
    table = heat.summary(soaks, thresholds=THRESHOLDS)
    page.figures("example_soak", soak.plot_rates(steps, table))
    page.figures("example_rate", soak.plot_against_temperature(soak.warmed_up(steps, soaks), table))
    page.answer(soak.answer(table) + soak.temperature_answer(table))
