# %% [markdown]
# # Heat
#
# Sensors are read on the device, on the clock that times the work. One that is missing is named
# with its reason; nothing stands in for it.

# %%
from cipherstats import Thresholds
from cipherstats.experiments import preheat, sensors, simulated, soak
from cipherstats.page import Page
from cipherstats.present.wording import absent

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
# A soak has slowed once its rate stays below this share of its first window's.
THRESHOLDS = Thresholds(slowed_share=0.9)
page = Page("heat", SELECTION, THRESHOLDS)
samples = page.read("experiment_samples")
if not samples["experiment"].isin(["soak", "preheat"]).any():
    page.lacks(absent("soak", "soak"))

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
# ## Does the rate hold up under continuous load?
#
# The peak is the first window, and the sustained rate the median of the last third. A soak has
# *slowed* once three windows in a row, and most later ones, are a tenth below the peak. A busy
# machine does that too, so only a sensor can say that it was *throttled*.

# %%
windows = soak.windows(samples)
summary = soak.summary(soak.launches(windows, thresholds=THRESHOLDS))
page.figures("soak", soak.plot_rates(windows))
page.figures("temperature", soak.plot_temperatures(windows))
page.table("soak", summary, "Times to throttle and to slow are over the soaks that did.")
page.answer(soak.answer(summary))

# %% [markdown]
# ## Does speed move with temperature during a soak?
#
# Both traces resemble their own past, so a correlation would find an effect in most traces that
# have none. This is the lasting effect in a model with lags of both (ARDL):
# `log rate(t) = level + Σ a(i) log rate(t − i) + Σ b(i) temperature(t − i)`, in which the effect is
# `Σ b / (1 − Σ a)`. Anything else that drifts during a soak can still pass for heat; the next
# section rules that out.

# %%
effects = soak.temperature_effect(samples)
page.table("temperature_effect", effects, "Change in rate per degree, in per cent.")
page.answer(soak.effect_answer(effects))

# %% [markdown]
# ## Does heating the device slow it?
#
# Each round has a run after load on all cores and a run after an equal rest, in random order.

# %%
pairs = preheat.effect(samples, thresholds=THRESHOLDS)
page.figures("preheat", preheat.plot_effect(pairs))
page.table("preheat", pairs, "Ratio is the preheated time over the cooled one.")
page.answer(preheat.answer(pairs))

# %% [markdown] tags=["example"]
# ## Simulated example: what would a phone that throttles show?
#
# **No device was measured for this.** It is shown only if no soak of the campaign has a
# temperature. In the first simulation the rate falls by 0.3% a degree, and in the second by 30% at
# two minutes, when the clock is capped.

# %%
if windows["cpu_c"].isna().all():
    warming = soak.temperature_effect(simulated.soaks(1, percent_per_c=-0.3))
    capped = soak.windows(simulated.soaks(2, throttle_s=120))
    page.figures("example_soak", soak.plot_rates(capped))
    page.answer(
        soak.effect_answer(warming)
        + soak.answer(soak.summary(soak.launches(capped, thresholds=THRESHOLDS)))
    )
