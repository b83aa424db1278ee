"""The Java harness for Android: dex files, and an APK that holds them."""

import datetime
import os
import random
import shutil
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from cipherclock.build import java, jni, tools
from cipherclock.build.cache import cached
from cipherclock.build.sources import Source
from cipherclock.common import resources
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError

_OWN = resources.PAYLOAD_SOURCES / "java/android"
SCRIPT = _OWN / "android.sh"
# Older runtimes cannot load a dex of this version.
MIN_SDK = 26
# Only to compile against. Being old, it cannot let a newer API slip in.
_API = Source(
    "android-api",
    "4.1.1.4",
    "84072541cbb711eff89f7277100ff854929a446dba7ceb1b195c340e0b4fd3cb",
    maven="com.google.android:android:4.1.1.4",
)
_DEBIAN_RESOURCES = Path("/usr/share/android-framework-res/framework-res.apk")
D8_VERSION = "8.5.35"
# D8 runs for too short a time to repay the JVM's best compiler.
_JVM_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def description() -> str:
    return f"{java.description()}; D8 {D8_VERSION} --release --min-api {MIN_SDK}"


def classes(library: str, adapter: Path | None = None) -> Path:
    return _with_starters(library, java.harness(library, adapter))


def _with_starters(library: str, harness: Path) -> Path:
    """A harness with the two ways of starting it on Android."""
    own = sorted(_OWN.glob("*.java"))

    def make(out: Path, scratch: Path) -> None:
        added = java.compiled(own, [harness, _API.fetch()], scratch)
        java.write_jar(out / "classes.jar", java.entries(harness) | added)

    return cached(f"{library}-android", [harness, *own, java.compiler()], make) / "classes.jar"


def dex_jars(library: str, own_jars: Sequence[Path] = ()) -> list[Path]:
    """`own_jars` are the harness and the jars of a library that is not built in."""
    harness, *jars = own_jars or [java.harness(library), *java.dependencies(library, True)]
    return [dex(jar) for jar in (_with_starters(library, harness), *jars)]


def can_build_apk() -> bool:
    return all(map(shutil.which, ("aapt", "zipalign", "apksigner"))) and bool(_framework())


def apk(library: str, own_jars: Sequence[Path] = (), own_natives: Mapping[str, Path] = {}) -> Path:
    """`own_natives` are shared libraries under their names in the APK, such as lib/ABI/NAME."""
    jars, manifest = dex_jars(library, own_jars), _OWN / "AndroidManifest.xml"
    natives = jni.apk_entries() if library == jni.LIBRARY else own_natives

    def make(out: Path, scratch: Path) -> None:
        (scratch / manifest.name).write_text(
            manifest.read_text(encoding="utf-8").replace("@PACKAGE@", f"cipherclock.{library}"),
            encoding="utf-8",
        )
        tools.run(
            ["aapt", "package", "-M", manifest.name, "-I", str(_framework()), "-F", "bare.apk"],
            scratch,
        )
        entries = java.entries(scratch / "bare.apk")
        code = []
        for more in map(java.entries, jars):
            code += [more.pop(name) for name in list(more) if name.endswith(".dex")]
            entries |= more
        for number, content in enumerate(code, 1):
            entries[f"classes{number if number > 1 else ''}.dex"] = content
        entries |= {name: path.read_bytes() for name, path in natives.items()}
        java.write_jar(scratch / "whole.apk", entries)
        tools.run(["zipalign", "4", "whole.apk", "aligned.apk"], scratch)
        _write_signing_key(scratch)
        signing = ["--key", "key.der", "--cert", "certificate.der", "--v1-signing-enabled", "false"]
        tools.run(
            ["apksigner", "sign", *signing, "--out", out / "payload.apk", "aligned.apk"], scratch
        )

    inputs = [library, *jars, manifest, *natives, *natives.values()]
    return cached(f"{library}-apk", inputs, make) / "payload.apk"


def natives_tar(natives: Mapping[str, Path]) -> Path:
    """For android.sh to unpack, since they are loaded by name and a payload's files are renamed."""

    def make(out: Path, _: Path) -> None:
        with tarfile.open(out / "natives.tar", "w", format=tarfile.GNU_FORMAT) as archive:
            for name, path in sorted(natives.items()):
                entry = tarfile.TarInfo(name)
                # Recent versions of Android object to code that can be written.
                entry.size, entry.mode = path.stat().st_size, 0o555
                with path.open("rb") as content:
                    archive.addfile(entry, content)

    return cached("natives", [*natives, *natives.values()], make) / "natives.tar"


def dex(jar: Path) -> Path:
    def make(out: Path, scratch: Path) -> None:
        # META-INF holds signatures, and classes for newer versions of desktop Java.
        entries = {
            name: content
            for name, content in java.entries(jar).items()
            if not name.startswith("META-INF/")
        }
        code = {name: entries.pop(name) for name in list(entries) if name.endswith(".class")}
        if len(code) > 1000:
            say(f"Converting {len(code)} classes for Android (once; later runs reuse them)")
        java.write_jar(scratch / "in.jar", code)
        converted = run_d8(scratch / "in.jar", ["--min-api", str(MIN_SDK)], scratch)
        java.write_jar(out / "dex.jar", entries | converted)

    return cached("dex", [jar, D8.sha256, MIN_SDK], make) / "dex.jar"


def _framework() -> Path | None:
    """The resources that a manifest refers to: Debian's, or those of an Android SDK."""
    sdk = os.environ.get("ANDROID_HOME")
    platforms = sorted(Path(sdk).glob("platforms/*/android.jar")) if sdk else []
    return next((path for path in (_DEBIAN_RESOURCES, *platforms) if path.exists()), None)


def _write_signing_key(folder: Path) -> None:
    """Android installs only signed apps. This key is public, so that the APK is reproducible."""
    from Crypto.PublicKey import RSA
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

    der = RSA.generate(2048, random.Random("apk").randbytes).export_key("DER", pkcs=8)
    key = serialization.load_der_private_key(der, None)
    assert isinstance(key, RSAPrivateKey)
    name = x509.Name.from_rfc4514_string("CN=cipherclock public build key")
    years = [datetime.datetime(year, 1, 1, tzinfo=datetime.UTC) for year in (2000, 2100)]
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, years[0], years[1]).sign(
        key, hashes.SHA256()
    )
    (folder / "key.der").write_bytes(der)
    (folder / "certificate.der").write_bytes(certificate.public_bytes(serialization.Encoding.DER))


class GoogleSource(Source):
    """A jar in Google's Maven repository, which a user's Maven may not know."""

    def _from_registry(self, scratch: Path) -> Path:
        try:
            return super()._from_registry(scratch)
        except CipherclockError:
            remedy = f"Check the network. Neither Maven nor {self.url} gave {self.name}."
            tools.run(["curl", "-fsSL", "-o", "download", self.url], scratch, remedy=remedy)
            return scratch / "download"


D8 = GoogleSource(
    "d8",
    D8_VERSION,
    "4733945987ee0a840fafc34080b135259e01678412e07212b23f706334290294",
    maven=f"com.android.tools:r8:{D8_VERSION}",
    url=f"https://dl.google.com/dl/android/maven2/com/android/tools/r8/{D8_VERSION}/r8-{D8_VERSION}.jar",
)


def run_d8(jar: Path, options: Sequence[str | Path], scratch: Path) -> dict[str, bytes]:
    """The dex files that D8 makes of a jar's classes, under their names in a jar or an APK."""
    out = scratch / f"{jar.stem}-dex"
    out.mkdir()
    d8: list[str | Path] = ["java", *_JVM_OPTIONS, "-cp", D8.fetch(), "com.android.tools.r8.D8"]
    tools.run([*d8, "--release", *options, "--output", out, jar], scratch)
    return {path.name: path.read_bytes() for path in sorted(out.glob("*.dex"))}
