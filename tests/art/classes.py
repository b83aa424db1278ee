"""The boot class path: the core library, Android's providers, and the system around an app."""

import fnmatch
import re
import shutil
import zipfile
from pathlib import Path

from art import downloads
from art.downloads import JARS
from cipherclock.build import android, java, tools

_HERE = Path(__file__).parent
_JAVAC = ("javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-encoding", "UTF-8")
_D8 = ("--min-api", "30", "--android-platform-build")
# For an older level, D8 supplies newer methods such as Set.of, which libcore 10 lacks.
_D8_WITH_BACKPORTS = ("--min-api", "26")
_EDITS = [
    # Android 14's Keystore needs these, and D8 does not supply them.
    (
        "ojluni/src/main/java/java/util/Arrays.java",
        "private Arrays() {}",
        """private Arrays() {}
        public static int compare(byte[] a, int fromA, int toA, byte[] b, int fromB, int toB) {
          return java.nio.ByteBuffer.wrap(a, fromA, toA - fromA)
              .compareTo(java.nio.ByteBuffer.wrap(b, fromB, toB - fromB));
        }
        public static int compare(byte[] a, byte[] b) {
          return compare(a, 0, a.length, b, 0, b.length);
        }""",
    ),
    # ART 11 registers this method, and libcore 10 lacks it.
    (
        "ojluni/src/main/java/java/lang/Thread.java",
        "public static native Thread currentThread();",
        "public static native Thread currentThread(); @FastNative private native int getNativeTid();",  # noqa: E501
    ),
    # With no boot image, these are needed before native code can copy a descriptor.
    ("ojluni/src/main/java/java/io/FileDescriptor.java", "= dupFd(", "= new FileDescriptor("),
]
# ART 11 knows the fields or the native methods of these.
_OF_ANDROID_11 = [
    *("dalvik/system/BaseDexClassLoader", "dalvik/system/ClassExt", "dalvik/system/DexFile"),
    *("dalvik/system/DexPathList", "dalvik/system/VMRuntime", "dalvik/system/ZygoteHooks"),
    *("java/lang/DexCache", "libcore/util/FP16"),
]
# Where the providers' classes are here. Conscrypt's package is written into its native library, in
# place of `org.conscrypt`, so it is as long as that. That one must stay free for an app's own copy.
_PACKAGES = {
    "com.android.org.conscrypt": "sys.conscrypt",
    "com.android.org.bouncycastle": "com.android.internal.org.bouncycastle",
}
_KEYSTORE = [
    *("android/security/*", "android/system/keystore2/*", "android/hardware/security/*"),
    *(f"android/os/{name}*" for name in ("IBinder", "IInterface", "Parcel", "RemoteException")),
    *(f"android/os/{name}*" for name in ("ResultReceiver", "ServiceSpecificEx", "ShellCallback")),
    *(f"android/util/{name}*" for name in ("AndroidEx", "ArraySet", "ContainerHelpers", "MapColl")),
    *(f"com/android/internal/util/{name}*" for name in ("ArrayUtils", "Preconditions")),
]
# Android 14's Keystore needs these, which libcore 10 lacks.
_OF_THE_JDK = (
    r"/java.base/java/security/(spec/(NamedParameterSpec|EdECPoint)|interfaces/(XEC|EdEC).*)\.class"
)
_TOOLS = [android.D8.sha256, _D8, _D8_WITH_BACKPORTS, [jar.sha256 for jar in JARS.values()]]

CORE_INPUTS = [*_TOOLS, downloads.DEBIAN, _EDITS, _OF_ANDROID_11, _PACKAGES]
PROVIDER_INPUTS = [*_TOOLS, _HERE / "MoveConscrypt.java", _KEYSTORE, _OF_THE_JDK]
STAND_INS = sorted(_HERE.glob("system/**/*.java"))


def make_core(out: Path, scratch: Path) -> None:
    libcore = downloads.unpack_source("*-libcore_*.orig.*", scratch / "libcore")
    downloads.edit(libcore, _EDITS)
    # Debian has no source of these, and the core library needs them.
    borrowed = _taken("android-10", ["android/icu/*", "com/android/okhttp/*"])
    java.write_jar(scratch / "borrowed.jar", borrowed)
    (scratch / "files").write_text("\n".join(_core_sources(libcore)))
    (scratch / "nothing").mkdir()
    options = ["-source", "8", "-target", "8", "-bootclasspath", "nothing", "-cp", "borrowed.jar"]
    tools.run([*_JAVAC, *options, "-d", "classes", "@files"], scratch)

    newer = [f"{name}[.$]*" for name in _OF_ANDROID_11]
    own = {
        name: code for name, code in _files(scratch / "classes").items() if not _among(name, newer)
    }
    settings = (libcore / "luni/src/main/java/java/security/security.properties").read_text()
    for package, moved in _PACKAGES.items():
        settings = settings.replace(package, moved)
    entries = {
        **borrowed,
        **own,
        **_taken("android-11", newer),
        **_files(libcore / "ojluni/src/main/resources"),
        "java/security/security.properties": settings.encode(),
    }
    _write_dex(out / "core.jar", entries, scratch, _D8)
    (out / "etc/tz").mkdir(parents=True)
    for name, content in _taken("android-10", ["usr/share/zoneinfo/*"]).items():
        (out / "etc/tz" / Path(name).name).write_bytes(content)


def make_providers(out: Path, scratch: Path) -> None:
    asm = ":".join(str(jar.fetch()) for name, jar in JARS.items() if name.startswith("asm"))
    jars = [JARS[name].fetch() for name in ("android-11", "conscrypt-native")]
    tools.run(["java", "-cp", asm, _HERE / "MoveConscrypt.java", *jars, "conscrypt"], scratch)
    [library] = _taken("conscrypt-native", ["META-INF/native/*linux-x86_64.so"]).values()
    (out / "libjavacrypto.so").write_bytes(library.replace(b"org/conscrypt", b"sys/conscrypt"))

    jdk = Path(shutil.which("javac") or "javac").resolve().parents[1]
    chosen = ["--dir", "jdk", "--include", f"regex:{_OF_THE_JDK}", jdk / "lib/modules"]
    tools.run([jdk / "bin/jimage", "extract", *chosen], scratch)
    of_android_14 = _taken("android-14", ["com/android/internal/org/bouncycastle/*", *_KEYSTORE])
    entries = _files(scratch / "conscrypt") | _files(scratch / "jdk/java.base") | of_android_14
    _write_dex(out / "providers.jar", entries, scratch)


def make_stand_ins(out: Path, scratch: Path) -> None:
    options = ["--release", "11", "-cp", str(JARS["android-14"].fetch()), "-d", "classes"]
    tools.run([*_JAVAC, *options, *STAND_INS], scratch)
    _write_dex(out / "system.jar", _files(scratch / "classes"), scratch)


def _core_sources(libcore: Path) -> list[str]:
    lists = "".join(path.read_text() for path in libcore.glob("*openjdk_java_files.bp"))
    names = re.findall(r'"((?:ojluni/src/main|luni|dalvik|libart|json|xml)/[^"]*\.java)"', lists)
    # javac wants these two for lambdas. The rest of their folder repeats real classes.
    names += [
        f"ojluni/src/lambda/java/java/lang/invoke/{name}.java"
        for name in ("LambdaMetafactory", "SerializedLambda")
    ]
    return sorted({str(libcore / name) for name in names if "Java9Lang" not in name})


def _among(name: str, patterns: list[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def _taken(jar: str, patterns: list[str]) -> dict[str, bytes]:
    with zipfile.ZipFile(JARS[jar].fetch()) as archive:
        names = [name for name in archive.namelist() if _among(name, patterns)]
        return {name: archive.read(name) for name in names if not name.endswith("/")}


def _files(folder: Path) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def _write_dex(
    jar: Path,
    entries: dict[str, bytes],
    scratch: Path,
    options: tuple[str, ...] = _D8_WITH_BACKPORTS,
) -> None:
    code = {name: content for name, content in entries.items() if name.endswith(".class")}
    others = {name: content for name, content in entries.items() if name not in code}
    java.write_jar(scratch / jar.name, code)
    java.write_jar(jar, others | android.run_d8(scratch / jar.name, options, scratch))
