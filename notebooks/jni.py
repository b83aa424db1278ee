# %% [markdown]
# # JNI overhead
#
# A message is passed to native code and back in each of several ways. In the same process,
# interleaved with it, the same work runs with no crossing: an empty Java call, or the copy or
# cipher looping in native code. The overhead is the difference of their mean times. Its 95%
# interval allows for the variance between launches and between campaigns. An estimate below zero is
# kept.
#
# For each way of passing data, the model is `overhead = fixed + per_byte × size`.

# %%
from cipherstats import Thresholds
from cipherstats.comparisons import crossing
from cipherstats.experiments import jni
from cipherstats.page import Page
from cipherstats.present.wording import absent

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
THRESHOLDS = Thresholds(jni_line_up_to_bytes=16384)
page = Page("jni", SELECTION, THRESHOLDS, other_conditions=False)
samples, costs = page.read("experiment_samples"), page.results.jni
if costs.empty:
    page.lacks(absent("JNI calls", "jni"))
ordinary = page.results.not_excluded
called, java = crossing.from_java(ordinary, costs), crossing.in_java(samples, ordinary)

# %% [markdown]
# ## What does a call through JNI cost?
#
# `direct` passes direct buffers, `critical` pins both arrays, `region` copies them in and out, and
# `string` passes a `String` and returns a new one. `cipher` is a real cipher on pinned arrays, with
# a nonce. Lines are fitted up to 16 KiB, since larger messages leave the fastest cache.
#
# A native library's time from Java is its own time plus the fixed cost of `critical`. The
# *crossing's share* is that cost over this sum.

# %%
overheads = crossing.overheads(crossing.launches(samples, thresholds=THRESHOLDS))
times, implied = crossing.times(called, thresholds=THRESHOLDS), ["library", "operation", "variant"]
page.figures("overhead", jni.plot_overhead(overheads))
page.table("costs", costs, "Fixed and per-byte overhead of each way of passing data.", omit=implied)
page.table("overheads", overheads, "Overhead, time and baseline at each size.", omit=implied)
page.table("from_java", times, "Each native case with the crossing added.")
page.answer(jni.costs_answer(costs, times))

# %% [markdown]
# ## From what size does native code beat the platform's provider?
#
# Each native library, with its crossing, meets each Java library at the sizes that both were
# measured at. Between two sizes the times are joined by a straight line, and nothing is
# extrapolated. A provider with fast code of its own can lead at large sizes instead.

# %%
ratios = crossing.against_providers(called, java, thresholds=THRESHOLDS)
break_even = crossing.break_even(ratios)
page.figures("against_platform", jni.plot_against_platform(ratios))
page.table("break_even", break_even, "Where native code is faster, and at how many sizes.")
page.table("providers", ratios, "Ratio is the time from Java over the provider's.")
page.answer(jni.break_even_answer(break_even))

# %% [markdown]
# ## Do the native time and the crossing add up?
#
# Mbed TLS's AES-CTR and libsodium's AES-256-GCM can also really be called from Java, which tests
# the sum. A miss below zero means that the real call takes longer than the sum says.

# %%
sums = crossing.sums(called, java, thresholds=THRESHOLDS)
page.table("sums", sums, "The sum, the real call from Java, and how far the sum misses that.")
page.answer(jni.sums_answer(sums))
