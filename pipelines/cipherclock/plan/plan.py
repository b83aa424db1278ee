"""From a suite to the series that one device measures."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from cipherclock import catalogue
from cipherclock.build import android
from cipherclock.catalogue import Algorithm, known_answers
from cipherclock.catalogue.variant import OwnFile, Variant
from cipherclock.common import files, sizes
from cipherclock.common.errors import InputError
from cipherclock.common.files import File
from cipherclock.plan import own_libraries, protocol
from cipherclock.plan.planned import Planned, skewed_call_s
from cipherclock.plan.suite import USUAL_SIZES_BYTES, Group, Suite
from cipherclock.plan.timing import Timing
from cipherclock.raw.facts import Device
from cipherclock.raw.schema import Route, Scope, Series

_PUBLIC = (("public-encryption", "encrypt"), ("signature", "verify"))
_PUBLIC_KEY_SIZE_BYTES = 128
# The calls of a skewed operation in one of 15 launches: as many as fit the time, within bounds.
# ML-DSA's have a standard deviation of about 0.7 of their mean, so 1,500 give a margin of 4%.
_SKEWED_S, _FEWEST_SKEWED, _MOST_KEYS, _MOST_SIGNATURES = 1, 3, 20, 100
_TURN_OF_SKEWED_MS = 10
FIXED_PERFORMANCE_SDK = 30


def for_device(suite: Suite, device: Device | None) -> list[Planned]:
    """With no device, the plan for a desktop machine whose clusters are unknown."""
    suite.count_cases()
    groups = suite.groups()
    plan = _merged([group for group in groups if not group.experiment], suite, device)
    for group in groups:
        if experiment := group.chosen_experiment:
            ordinary = (
                replace(each, experiment=experiment) for each in _merged([group], suite, device)
            )
            plan += [arm for each in ordinary for arm in experiment.arms(each)]
    if suite.fixed_performance:
        plan = [_at_fixed_performance(each, device) for each in plan]
    # Each provider of a JNI experiment brings the same JNI calls.
    return [_with_own(each, suite, device) for each in dict.fromkeys(plan)]


def _with_own(planned: Planned, suite: Suite, device: Device | None) -> Planned:
    if not (own := suite.own_libraries.get(planned.series.library)):
        return planned
    obstacle = own_libraries.obstacle(own, planned.series.route, device.abi if device else "")
    return replace(planned, own=own, unsupported=planned.unsupported or obstacle)


def _merged(groups: list[Group], suite: Suite, device: Device | None) -> list[Planned]:
    # Groups may overlap; a series is still launched once per round.
    wanted: dict[Series, tuple[set[int], Timing, Variant]] = {}
    brief, known = set(), suite.known_libraries
    algorithms = suite.known_algorithms
    for group in groups:
        for series, variant in _series(group, known, algorithms, device):
            timing = _timing(series, variant, group)
            if series in wanted:
                series = _apart(series, timing, wanted[series][1])
            if series not in wanted and _is_brief(series, group):
                brief.add(series)
            sizes_wanted, earlier, first = wanted.setdefault(series, (set(), timing, variant))
            if timing.deadline_s > earlier.deadline_s:
                wanted[series] = (sizes_wanted, timing, first)
            if first != variant:
                raise InputError(
                    "the suite",
                    f"two groups give {series.algorithm} different folders or files under one name",
                    "List the files in one group, and give each folder its own name.",
                )
            sizes_wanted.update(_sizes_bytes(series, variant, group, algorithms[series.algorithm]))
    plan = []
    for series, (sizes_wanted, timing, variant) in wanted.items():
        by_reason: dict[str, list[int]] = {}
        algorithm, declared = algorithms[series.algorithm], suite.declared.get(series.algorithm)
        reason = _device_obstacle(series, known[series.library], device)
        if declared:
            own = suite.own_libraries.get(series.library)
            reason = declared.obstacle(series.library, own, variant) or reason
        reason = reason or _series_obstacle(series, variant, algorithm)
        for size_bytes in sorted(sizes_wanted):
            found = reason or _size_obstacle(algorithm, size_bytes)
            found = found or (declared.size_obstacle(size_bytes) if declared else "")
            by_reason.setdefault(found, []).append(size_bytes)
        plan += [
            Planned(
                series,
                tuple(each),
                timing,
                why,
                variant,
                is_brief=series in brief,
                declared=declared,
            )
            for why, each in by_reason.items()
        ]
    return plan


def _apart(series: Series, timing: Timing, first: Timing) -> Series:
    """Under another protocol it is another series, whose variant says what differs."""
    differing = [
        f"{name} {float(getattr(timing, name)):.10g}"
        for name in protocol.TIMING_FIELDS
        if getattr(timing, name) != getattr(first, name)
    ]
    variant = ", ".join(filter(None, [series.variant, *differing]))
    return msgspec.structs.replace(series, variant=variant)


def _series(
    group: Group,
    known: Mapping[str, catalogue.Library],
    algorithms: Mapping[str, Algorithm],
    device: Device | None,
) -> Iterator[tuple[Series, Variant]]:
    each_cluster = [cluster.core for cluster in device.clusters] if device else ["each"]
    cores = [name for core in group.cores for name in (each_cluster if core == "each" else [core])]
    libraries = group.libraries or known
    for library, name, scope in itertools.product(libraries, group.algorithms, group.scopes):
        algorithm = algorithms[name]
        if not (operations := group.operations_of(algorithm)):
            continue
        for core, operation, route, hardware, variant in itertools.product(
            cores,
            operations,
            _routes(known[library], group, device),
            group.hardware,
            _variants(group, algorithm, scope),
        ):
            series = Series(library, name, operation, scope, hardware, core, route, variant.label)
            yield series, variant


def _routes(library: catalogue.Library, group: Group, device: Device | None) -> list[Route]:
    if not library.is_java:
        return [Route.NATIVE]
    if not (device and device.android_sdk):
        return [Route.JVM]
    return [Route.APK] if library.needs_apk else list(map(Route, group.android_routes))


def _is_brief(series: Series, group: Group) -> bool:
    return series.route == Route.NATIVE and not (group.few_rounds or group.experiment)


def _timing(series: Series, variant: Variant, group: Group) -> Timing:
    timing = group.protocol.native if series.route == Route.NATIVE else group.protocol.java
    stated, signs = timing.model_dump(exclude_unset=True), series.operation == "sign"
    call_s = skewed_call_s(series, variant)
    if not call_s or (signs and stated.keys() & {"calls", "batch_ms"}):
        return timing
    samples = min(int(_SKEWED_S / call_s), _MOST_SIGNATURES if signs else _MOST_KEYS)
    # Other series have a third as many launches.
    samples = max(samples, _FEWEST_SKEWED) * (1 if _is_brief(series, group) else 3)
    # Each call is timed by itself, which gives the quartiles.
    usual = {"samples": samples, "batch_ms": _TURN_OF_SKEWED_MS}
    return timing.model_copy(update=usual | stated | {"calls": 1})


def _sizes_bytes(series: Series, variant: Variant, group: Group, algorithm: Algorithm) -> list[int]:
    if not algorithm.has_message or series.operation == "keygen":
        return [0]
    if variant.files:
        return [each.size_bytes for each in variant.files]
    if algorithm.is_bulk:
        return group.sizes or list(USUAL_SIZES_BYTES)
    return group.sizes or [min(_PUBLIC_KEY_SIZE_BYTES, algorithm.max_bytes or sizes.MAX_BYTES)]


def _device_obstacle(series: Series, library: catalogue.Library, device: Device | None) -> str:
    if library.needs_apk and series.route != Route.APK:
        return "Android Keystore serves only installed apps, so it runs only in the APK"
    if series.route != Route.NATIVE and device and 0 < device.android_sdk < android.MIN_SDK:
        return "the Java payload needs Android 8 or newer"
    return ""


def _series_obstacle(series: Series, variant: Variant, algorithm: Algorithm) -> str:
    if series.hardware == "off" and (algorithm.primitive != "aes" or algorithm.family == "key"):
        return f"{algorithm.name} has no AES instructions to switch off"
    if series.scope == Scope.FILE and not (algorithm.is_bulk and "decrypt" in algorithm.operations):
        return "the file scope is for ciphers"
    if series.scope == Scope.SETUP and series.operation == "keygen":
        return "key generation has no key to set up"
    is_raw = (algorithm.primitive, algorithm.padding) == ("rsa", "none")
    if variant.new_key and (series.operation != "encrypt" or algorithm.derivation or is_raw):
        return "a new key for each message is for encryption, without passwords or raw RSA"
    if variant.strongbox and series.library != "keystore":
        return "only Keystore has StrongBox"
    can_move = (series.library, series.scope, variant.new_key) == ("keystore", Scope.SETUP, False)
    if variant.key_move != "none" and not can_move:
        return "a key is moved only in Keystore, in the scope setup, and without new_key"
    is_public = (algorithm.family, series.operation) in _PUBLIC
    if variant.key_move == "export" and not is_public:
        return "Keystore exports only public keys, which encrypt or verify"
    if variant.rc4_mode != "none" and series.route == Route.NATIVE:
        return "only Java gives RC4 a mode"
    if known_answers.are_needed(algorithm) and (
        variant.associated_bytes or known_answers.digest(algorithm, variant.iterations) is None
    ):
        return f"no known answer could check {algorithm.name} with {variant.label}"
    return ""


def _size_obstacle(algorithm: Algorithm, size_bytes: int) -> str:
    if algorithm.max_bytes is not None and size_bytes > algorithm.max_bytes:
        return f"{algorithm.name} takes at most {sizes.show(algorithm.max_bytes)}"
    if algorithm.padding == "none" and size_bytes % algorithm.block_bytes:
        padded = f"{algorithm.name}-pkcs5"
        other = f"; {padded} takes any size" * (padded in catalogue.ALGORITHMS)
        return f"{algorithm.name} takes only multiples of {algorithm.block_bytes} bytes{other}"
    return ""


def _variants(group: Group, algorithm: Algorithm, scope: Scope) -> Iterator[Variant]:
    counts = (group.iterations or [algorithm.iterations]) if algorithm.iterations else [0]
    is_rc4 = (algorithm.family, algorithm.primitive) == ("cipher", "rc4")
    associated_bytes = group.associated_bytes if algorithm.family == "aead" else 0
    rc4_modes = group.rc4_modes if is_rc4 else ["none"]
    new_key = group.new_key and scope != Scope.MESSAGE
    argon2 = group.argon2.each_of(algorithm) if algorithm.passes and group.argon2 else [None]
    for count, costs, rc4_mode, strongbox, move in itertools.product(
        counts, argon2, rc4_modes, group.strongbox, group.key_moves
    ):
        variant = Variant(
            count,
            associated_bytes,
            rc4_mode,
            new_key,
            strongbox=strongbox,
            key_move=move,
            argon2=costs,
        )
        yield from _on_files(variant, group) if scope == Scope.FILE else [variant]


def _on_files(variant: Variant, group: Group) -> Iterator[Variant]:
    contents = _by_type(tuple(group.files)) or dict.fromkeys(group.content, ())
    for (storage, folder), (content, own), buffer_bytes in itertools.product(
        group.storage.items(), contents.items(), group.buffers
    ):
        on_disk = replace(variant, storage=storage, folder=folder, files=own)
        yield replace(on_disk, content=content, buffer_bytes=buffer_bytes)


@cache
def _by_type(paths: tuple[Path, ...]) -> dict[str, tuple[OwnFile, ...]]:
    """Files with one extension are the sizes of one series."""
    by_type: defaultdict[str, dict[int, OwnFile]] = defaultdict(dict)
    for path in paths:
        size_bytes = path.stat().st_size if path.is_file() else 0
        if not 1 <= size_bytes <= sizes.MAX_BYTES:
            raise InputError(path, "not a file of 1 byte to 64 MiB", "Mend `files` in the suite.")
        extension = re.sub(r"[^a-z0-9]", "", path.suffix.lower()) or "untyped"
        own = OwnFile(size_bytes, File("content", path, files.sha256(path)))
        if by_type[f"{extension} file"].setdefault(size_bytes, own).file.sha256 != own.file.sha256:
            raise InputError(path, "another file has the same type and size", "Leave one out.")
    return {content: tuple(each.values()) for content, each in by_type.items()}


def _at_fixed_performance(planned: Planned, device: Device | None) -> Planned:
    """Android's mode lowers the clock, so its series are never pooled with ordinary ones."""
    lacks = device and device.android_sdk < FIXED_PERFORMANCE_SDK
    reason = "fixed performance mode needs Android 11 or newer" if lacks else ""
    renamed = planned.as_arm(planned.arm, "fixed performance")
    return replace(renamed, unsupported=planned.unsupported or reason)
