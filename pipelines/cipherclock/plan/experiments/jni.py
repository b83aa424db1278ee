"""JNI: a call for each way of passing data, beside the same work without the crossing."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from cipherclock.catalogue import Algorithm
from cipherclock.common.errors import InputError
from cipherclock.plan.planned import Experiment, Planned
from cipherclock.raw.schema import Scope

_CIPHERS = ("aes-128-ctr", "aes-192-ctr", "aes-256-ctr", "aes-256-gcm")
_COPY = Algorithm("copy", "crossing", nonce_bytes=16)
_WAYS_OF_PASSING = {
    "direct": _COPY,
    "critical": _COPY,
    "region": _COPY,
    "string": replace(_COPY, name="copy-text", mode="text"),
}


class Jni(Experiment):
    name = "jni"
    keyed = ("warmup_ms",)

    warmup_ms: float = Field(default=3000, ge=0, le=86_400_000)
    """For the JNI calls. The providers warm up like any Java library."""

    def arms(self, planned: Planned) -> Iterator[Planned]:
        """The group's libraries are the Java providers that the JNI cipher is compared with."""
        series = planned.series
        usual = (series.scope, series.hardware, series.variant) == (Scope.MESSAGE, "auto", "")
        if not (planned.is_java and usual and series.algorithm in _CIPHERS):
            raise InputError(
                "the suite",
                f"the experiment jni cannot use {series.library}'s {series.algorithm} like this",
                "Give its group Java libraries, the algorithm aes-128-ctr or aes-256-gcm, and no "
                "scopes or hardware.",
            )
        if series.operation != "encrypt":
            return
        yield planned.as_arm("provider", "jni provider")
        if planned.unsupported:
            return
        call = replace(
            planned, timing=planned.timing.model_copy(update={"warmup_ms": self.warmup_ms})
        )
        # Not at 0 bytes, where its empty output would show nothing.
        yield call.as_arm("cipher", "jni cipher", library="jni")
        for arm, work in {"empty": _COPY, **_WAYS_OF_PASSING}.items():
            own = replace(
                call,
                sizes_bytes=(0,) if arm == "empty" else (0, *call.sizes_bytes),
                work=work,
            )
            yield own.as_arm(
                arm, f"jni {arm}", library="jni", algorithm=work.name, operation="call"
            )

    def words(self, arm: str) -> dict[str, str | int]:
        return {"arm": arm}

    def estimate_s(self, arm: str, measuring_s: float) -> float:
        """A JNI call's baseline takes as long as the call."""
        return measuring_s if arm == "provider" else 2 * measuring_s
