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
from cipherstats.experiments import jni
from cipherstats.page import Page
from cipherstats.present.wording import absent

# Values to keep, such as "algorithm": ["aes-*-gcm"]. An empty list keeps all.
SELECTION = {"device": [], "library": [], "algorithm": [], "operation": [], "size_bytes": []}
THRESHOLDS = Thresholds(jni_line_up_to_bytes=16384)
page = Page("jni", SELECTION, THRESHOLDS)
samples = page.read("experiment_samples")
paired = jni.launches(samples, thresholds=THRESHOLDS)
if paired.empty:
    page.lacks(absent("JNI calls", "jni"))

# %% [markdown]
# ## What does a call through JNI cost?
#
# `direct` passes direct buffers, `critical` pins both arrays, `region` copies them in and out, and
# `string` passes a `String` and returns a new one. `cipher` is AES-CTR on pinned arrays, with a
# nonce. Lines are fitted up to 16 KiB, since larger messages leave the fastest cache.

# %%
overheads, costs = jni.overheads(paired), jni.costs(paired, thresholds=THRESHOLDS)
page.figures("overhead", jni.plot_overhead(overheads))
page.table("costs", costs, "Fixed and per-byte overhead of each way of passing data.")
page.table("overheads", overheads, "Overhead, time and baseline at each size.")
page.answer(jni.costs_answer(costs))

# %% [markdown]
# ## Is JNI at most 0.01% of a real operation?
#
# The 2018 thesis says so. The claim is *refuted* where the whole interval lies above 0.01% and
# *holds* where it lies within that of zero. The second table sets the cost of passing critical
# arrays against the campaign's native operations, round by round.

# %%
shares = jni.cipher_shares(paired)
ordinary = page.results.not_excluded
real = jni.real_shares(paired, ordinary)
page.figures("share", jni.plot_share(shares))
page.table("cipher_shares", shares, "The crossing's share of AES-CTR called from Java.")
page.table("real_shares", real, "The share that a crossing would have in native operations.")
page.answer(jni.claim_answer(shares, real))

# %% [markdown]
# ## Do the thesis's own tables support its claim?
#
# Its table 7.1 times a `String` passed to C and back, and its table 7.4 encrypts as many bytes.

# %%
thesis = jni.thesis(page.read("published"))
page.table("thesis", thesis, "The thesis's tables 7.4 (encrypt) and 7.1 (round trip).")
page.answer(jni.thesis_answer(thesis))

# %% [markdown]
# ## From what size does mbedTLS through JNI beat the Java provider?
#
# The native code is mbedTLS's AES-CTR with the crossing included; another library would cross
# elsewhere. A provider that uses AES instructions better can lead at large sizes instead.

# %%
measured = jni.beside_providers(samples)
ratios = jni.against_providers(measured, thresholds=THRESHOLDS)
crossings = jni.break_even(measured, thresholds=THRESHOLDS)
page.table("providers", ratios, "Ratio is the native cipher's time over the provider's.")
page.table("break_even", crossings, "Where the fitted lines cross.", omit=["route_a", "route_b"])
page.answer(
    jni.break_even_answer(ratios, crossings, jni.faster_native(ordinary, thresholds=THRESHOLDS))
)
