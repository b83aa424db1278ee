"""What a test needs beyond what ./check installs. Without it, the test skips and says why.

.ci/run installs all of it, and sets NOTHING_MISSING, so that such a skip fails instead.
"""

import os
import shutil
from pathlib import Path

import pytest

NOTHING_MISSING = "CIPHERCLOCK_NOTHING_MISSING"
# Debian's package for each command or file.
_PACKAGES = {
    **dict.fromkeys(
        ["qemu-aarch64-static", "qemu-arm-static", "qemu-x86_64-static"], "qemu-user-static"
    ),
    **dict.fromkeys(["ip", "ss"], "iproute2"),
    **dict.fromkeys(["nsenter", "unshare"], "util-linux"),
    **dict.fromkeys(["ssh", "ssh-keygen"], "openssh-client"),
    "bwrap": "bubblewrap",
    "cc": "gcc",
    "chromedriver": "chromium-driver",
    "dtc": "device-tree-compiler",
    "ld.lld": "lld",
    "pdflatex": "texlive-latex-recommended",
    "qemu-system-aarch64": "qemu-system-arm",
    "Rscript": "r-base-core",
    "pdftotext": "poppler-utils",
    "/usr/bin/java": "default-jdk-headless",
    "/usr/include/openssl/evp.h": "libssl-dev",
    "/usr/include/sodium.h": "libsodium-dev",
    "/usr/include/wolfssl/options.h": "libwolfssl-dev",
    "/usr/lib/p7zip/7z.so": "p7zip-full",
    "/usr/sbin/sshd": "openssh-server",
    "/usr/share/android-framework-res/framework-res.apk": "android-framework-res",
}
APK_TOOLS = ("aapt", "zipalign", "apksigner", "/usr/share/android-framework-res/framework-res.apk")


def installed(*names):
    """Each name is a command, or a file's absolute path."""
    lacking = [
        name for name in names if not (Path(name).exists() if "/" in name else shutil.which(name))
    ]
    if lacking:
        packages = " ".join(sorted({_PACKAGES.get(name, name) for name in lacking}))
        missing(f"on Debian, run: apt-get install {packages}")


def missing(remedy):
    if os.environ.get(NOTHING_MISSING):
        pytest.fail(f"a package is missing; {remedy}", pytrace=False)
    pytest.skip(f"a package is missing; {remedy}")
