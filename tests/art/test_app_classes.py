"""The app's own classes against Android 14's real ones, on a desktop JVM under Robolectric."""

import json
import zipfile
from pathlib import Path

import pytest

from art.downloads import JARS
from cipherclock.build import android, tools
from cipherclock.build.cache import cached
from cipherclock.build.sources import Source
from cipherclock.device.job import launch_line
from payloads import select

HERE = Path(__file__).with_name("robolectric")
COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
VERSION = "14-robolectric-10818077-i7"
SYSTEM = Source(
    "android-14-instrumented",
    VERSION,
    "3fdac2d463f431c6b8d83b9d0ca739e795de75fffedee648c6761bd4bd864701",
    maven=f"org.robolectric:android-all-instrumented:{VERSION}",
)


def fetch_robolectric(out, scratch):
    tools.run(
        ["mvn", "-q", "-B", "-f", HERE / "pom.xml", COPY, f"-DoutputDirectory={out}"], scratch
    )
    for path in out.glob("*.aar"):
        with zipfile.ZipFile(path) as library:
            path.with_suffix(".jar").write_bytes(library.read("classes.jar"))


@pytest.mark.exhaustive
def test_the_app_measures_awake_and_in_front_and_sends_its_cases(tmp_path):
    robolectric = cached("source-robolectric", [HERE / "pom.xml"], fetch_robolectric)
    (tmp_path / f"android-all-instrumented-{VERSION}.jar").symlink_to(SYSTEM.fetch())
    # Under the route apk, the harness would refuse to time a desktop JVM.
    [planned] = select("platform", "aes-128-gcm", operations="encrypt", sizes=[16, 1000])
    (tmp_path / "line").write_text(f" {launch_line.line(planned, [16, 1000], 'test')} ")

    jars = [*robolectric.glob("*.jar"), android.classes("platform"), JARS["android-14"].fetch()]
    class_path = ["-cp", ":".join([".", *map(str, jars)])]
    tools.run(["javac", "-proc:none", *class_path, "-d", ".", HERE / "InAnApp.java"], tmp_path)
    offline = ["-Drobolectric.offline=true", "-Drobolectric.dependency.dir=."]
    tools.run(["java", *offline, *class_path, "org.junit.runner.JUnitCore", "InAnApp"], tmp_path)

    cases = [json.loads(line) for line in (tmp_path / "sent").read_text().splitlines()]
    assert [(each["size_bytes"], each["status"]) for each in cases] == [
        (16, "measured"),
        (1000, "measured"),
    ]
