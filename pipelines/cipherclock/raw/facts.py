"""What a device is, read from the raw facts that its runner reports."""

import dataclasses
import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from cipherclock.raw import shareable
from cipherclock.raw.schema import Facts

_CRYPTO_FEATURES = (
    *("aes", "pmull", "sha1", "sha2", "sha512", "sha3"),
    *("pclmulqdq", "sha_ni", "vaes", "vpclmulqdq", "avx2", "avx512f"),
)
_IDENTIFIERS = ("ro.product.model", "ro.soc.model", "ro.board.platform", "Hardware")
_VIRTUAL_BOARDS = re.compile(r"goldfish|ranchu|vsoc|cutf|vbox|redroid|waydroid")
# Implementer and part numbers, as in the kernel's arch/arm64/include/asm/cputype.h.
_ARM_CORES = {
    **{0xC07: "A7", 0xC09: "A9", 0xC0F: "A15", 0xD03: "A53", 0xD04: "A35", 0xD05: "A55"},
    **{0xD07: "A57", 0xD08: "A72", 0xD09: "A73", 0xD0A: "A75", 0xD0B: "A76", 0xD0D: "A77"},
    **{0xD41: "A78", 0xD44: "X1", 0xD46: "A510", 0xD47: "A710", 0xD48: "X2", 0xD4D: "A715"},
    **{0xD4E: "X3", 0xD80: "A520", 0xD81: "A720", 0xD82: "X4", 0xD85: "X925", 0xD87: "A725"},
}
# Other makers' parts, by implementer, as the kernel and util-linux's lscpu know them.
_OTHER_CORES = {
    0x48: {0xD01: "TaiShan v110", 0xD02: "TaiShan v120", 0xD40: "Cortex-A76", 0xD41: "Cortex-A77"},
    0x51: {
        **{0x001: "Oryon", 0x04D: "Krait", 0x06F: "Krait"},
        **dict.fromkeys([0x201, 0x205, 0x211], "Kryo"),
        **{0x800: "Kryo 2xx Gold", 0x802: "Kryo 3xx Gold", 0x804: "Kryo 4xx Gold"},
        **{0x801: "Kryo 2xx Silver", 0x803: "Kryo 3xx Silver", 0x805: "Kryo 4xx Silver"},
    },
    0x53: {0x001: "Exynos M1", 0x002: "Exynos M3", 0x003: "Exynos M4", 0x004: "Exynos M5"},
}
_CORE_NAMES = {
    **{(0x41, part): f"Cortex-{name}" for part, name in _ARM_CORES.items()},
    **{(maker, part): name for maker, own in _OTHER_CORES.items() for part, name in own.items()},
}


@dataclass(frozen=True)
class Cluster:
    """Neighbouring CPUs of one design, capacity and top speed."""

    first_cpu: int
    count: int
    design: str
    max_khz: int

    @property
    def core(self) -> str:
        """The cluster's name in a suite, such as `cpu4-7`."""
        last = f"-{self.first_cpu + self.count - 1}" if self.count > 1 else ""
        return f"cpu{self.first_cpu}{last}"

    def __str__(self) -> str:
        speed = f" at {self.max_khz / 1e6:.2f} GHz" if self.max_khz else ""
        return f"{self.count} × {self.design or 'CPU'}{speed}"


@dataclass(frozen=True)
class Device:
    id: str
    kind: str
    model: str
    cpu: str
    abi: str
    clusters: tuple[Cluster, ...]
    crypto_features: tuple[str, ...]
    ram_mib: int
    system: str
    android_version: str
    android_sdk: int
    fingerprint: str
    battery_percent: int | None
    battery_design_mah: int | None
    identifiers: tuple[tuple[str, str], ...] = ()
    """What it calls its model and chip, as it says it."""
    id_digits: int = 6
    maker: str = ""
    kernel: str = ""
    features: tuple[str, ...] = ()
    """All of its CPU's."""
    runtime: tuple[str, ...] | None = None
    """What Java programs run on. None where an earlier runner did not say."""

    @property
    def name(self) -> str:
        """Two phones of one model differ in the part that comes from the id."""
        model = re.sub(r"[^a-z0-9]+", "-", self.model.lower())[:30].strip("-")
        return f"{model or self.kind}-{self.id[: self.id_digits]}"

    @property
    def setting(self) -> object:
        """Runs that differ in this are of different systems, whatever their id."""
        # What a kernel keeps for itself varies a little from boot to boot.
        ram_gib = -(-self.ram_mib // 1024)
        return self.system, self.kernel, self.fingerprint, self.identifiers, self.features, ram_gib

    def system_id(self, is_java: bool) -> str:
        """A hash of all about it that could change a result. Stored plans hold it."""
        said = ascii((self.setting, self.runtime if is_java else None))
        return hashlib.sha256(said.encode()).hexdigest()[:16]

    def cluster_of(self, cpu: int) -> str:
        """The name of a CPU's cluster, as a suite writes it. Empty if the CPU is unknown."""
        own = (each.core for each in self.clusters if 0 <= cpu - each.first_cpu < each.count)
        return next(own, f"cpu{cpu}" if cpu >= 0 else "")


def describe(facts: Facts) -> Device:
    # So that a device is the same in the store and in data/raw.
    facts = shareable.facts(facts)
    properties = dict(
        re.findall(r"^\[(.*?)\]: \[(.*?)\]?$", "\n".join(map(_text, facts.properties)), re.M)
    )
    cpuinfo = [
        (name.strip(), " ".join(value.split()))
        for name, _, value in (_text(line).partition(":") for line in facts.cpuinfo)
    ]
    first = dict(reversed(cpuinfo))
    features = f"{first.get('Features', '')} {first.get('flags', '')}".split()
    soc = " ".join(
        filter(None, (properties.get(f"ro.soc.{part}") for part in ("manufacturer", "model")))
    )
    chip = first.get("Hardware") or properties.get("ro.board.platform")
    android_version = properties.get("ro.build.version.release", "")
    design_uah = _whole_number(facts.battery.get("charge_full_design"))
    # A phone's `model name` is that of whichever core answered, and as the program's ABI sees it.
    said = {**first, **properties}
    names = _IDENTIFIERS if properties else ("Hardware", "model name")
    return Device(
        id=facts.id,
        kind=_kind(facts, properties, is_x86="flags" in first or facts.kernel_cpu_type == "x86"),
        model=properties.get("ro.product.model", ""),
        cpu=soc or chip or first.get("model name") or first.get("Processor", ""),
        abi=facts.abi,
        clusters=_clusters(cpuinfo, facts.max_khz, facts.capacity),
        crypto_features=tuple(name for name in _CRYPTO_FEATURES if name in features),
        ram_mib=facts.ram_bytes >> 20,
        system=f"Android {android_version}" if android_version else f"Linux {facts.kernel}",
        android_version=android_version,
        android_sdk=_whole_number(properties.get("ro.build.version.sdk")) or 0,
        fingerprint=properties.get("ro.build.fingerprint", ""),
        battery_percent=_whole_number(facts.battery.get("capacity")),
        # The kernel asks for µAh; some vendors give mAh.
        battery_design_mah=design_uah
        and (design_uah // 1000 if design_uah > 100_000 else design_uah),
        identifiers=tuple((name, said[name]) for name in names if said.get(name)),
        maker=properties.get("ro.product.manufacturer", ""),
        kernel=facts.kernel,
        features=tuple(sorted(features)),
        runtime=None if facts.runtime is None else tuple(sorted(set(facts.runtime.splitlines()))),
    )


def expected(abi: str, android_sdk: int) -> Device:
    """Enough of a device to plan and build for, before there is one. Level 0 is plain Linux."""
    blank = Facts("0" * 16, abi, "", 0, False, "", [], {}, [], [])
    return dataclasses.replace(describe(blank), android_sdk=android_sdk)


def _text(line: str) -> str:
    """The runner writes each byte as a code point."""
    return line.encode("latin-1", "replace").decode(errors="replace")


def _whole_number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,15}", text) else None


def _kind(facts: Facts, properties: dict[str, str], is_x86: bool) -> str:
    """A device counts as a phone only on evidence, and only if nothing speaks against it."""
    if is_x86 and facts.abi != "x86_64":
        return "emulated"
    if not properties:
        return "host"
    virtual = "1" in (properties.get("ro.kernel.qemu"), properties.get("ro.boot.qemu"))
    virtual |= bool(_VIRTUAL_BOARDS.search(properties.get("ro.hardware", "")))
    return "phone" if facts.binder and not virtual else "emulated"


def _clusters(
    cpuinfo: list[tuple[str, str]], max_khz: list[int], capacities: list[int]
) -> tuple[Cluster, ...]:
    designs: dict[int, str] = {}
    implementer = ""
    for name, value in cpuinfo:
        if name == "processor" and value.isdecimal() and len(value) < 5:
            designs[int(value)] = ""
        elif name == "CPU implementer":
            implementer = value
        elif name == "CPU part":
            # Old kernels list all processors first, then one part for them all.
            design = _design(implementer, value)
            designs = {cpu: known or design for cpu, known in designs.items()}
    khz_of, capacity_of = dict(enumerate(max_khz)), dict(enumerate(capacities))
    count = max(len(max_khz), max(designs, default=0) + 1)
    speeds = [(khz_of.get(cpu, 0), capacity_of.get(cpu, 0)) for cpu in range(count)]
    # An offline CPU is missing from cpuinfo. Only its speed, if that was seen, can say what it is.
    design_at = {speeds[cpu]: design for cpu, design in designs.items() if any(speeds[cpu])}
    offline = "offline CPU" if designs else ""
    cpus = [
        (designs.get(cpu, design_at.get(speed, "" if any(speed) else offline)), *speed)
        for cpu, speed in enumerate(speeds)
    ]
    clusters, first_cpu = [], 0
    for (design, khz, _), alike in itertools.groupby(cpus):
        clusters.append(Cluster(first_cpu, len(list(alike)), design, khz))
        first_cpu += clusters[-1].count
    return tuple(clusters)


def _design(implementer: str, part: str) -> str:
    try:
        return _CORE_NAMES[int(implementer, 16), int(part, 16)]
    except (KeyError, ValueError):
        return f"part {implementer}:{part}"


def difference(earlier: Device, now: Device) -> str:
    """Why two runs with one id cannot be of one device; empty if they can.

    The id is a file, which a backup can carry to another device. An update may add an identifier,
    but changes none.
    """
    known = dict(earlier.identifiers)
    found = (
        f'its {name} is "{value}" and was "{known[name]}"'
        for name, value in now.identifiers
        if known.get(name, value) != value
    )
    return next(found, "")


def told_apart(devices: Iterable[Device]) -> dict[str, Device]:
    """The devices by id. Those whose names would be the same get the whole id in theirs."""
    by_id = {each.id: each for each in devices}
    uses = Counter(each.name for each in by_id.values())
    return {
        own_id: dataclasses.replace(each, id_digits=len(own_id)) if uses[each.name] > 1 else each
        for own_id, each in by_id.items()
    }
