"""A user's libraries, made from the skeletons."""

import subprocess
import zipfile

from cipherclock.commands import skeleton

BRIEF = """rounds: 2
protocol:
  native: {samples: 3, batch_ms: 0.2, warmup_ms: 0, deadline_s: 600}
  java: {samples: 3, batch_ms: 1, warmup_ms: 0, deadline_s: 600}
"""
CALL = "sha256(input->data, input->size, output);"
_PROVIDER = """package com.acme;

import java.security.*;

public final class Corp extends Provider {
  public Corp() {
    super("Corp", 4.5, "PKCS #1 v2.2 by Corp v4.50");
    put("MessageDigest.SHA-256", Digest.class.getName());
  }

  public static final class Digest extends MessageDigestSpi {
    private final MessageDigest inner = MessageDigest.getInstance("SHA-256");
    public Digest() throws Exception {}
    protected void engineUpdate(byte each) { inner.update(each); }
    protected void engineUpdate(byte[] data, int at, int size) { inner.update(data, at, size); }
    protected byte[] engineDigest() { return inner.digest(); }
    protected void engineReset() { inner.reset(); }
  }
}
"""


def in_c(folder, name, old="", new=""):
    """The skeleton, with one edit."""
    adapter, _ = skeleton.write(name, "c", folder)
    assert old in adapter.read_text()
    adapter.write_text(adapter.read_text().replace(old, new))
    return adapter


def provider(folder, package="com.acme", name="Corp"):
    """Writes corp.jar and corp.aar."""
    source = _PROVIDER.replace("com.acme", package).replace("Corp", name)
    (folder / f"{name}.java").write_text(source)
    javac = ["javac", "--release", "8", "-d", "classes", f"{name}.java"]
    subprocess.run(javac, cwd=folder, check=True, capture_output=True)
    with zipfile.ZipFile(folder / "corp.jar", "w") as jar:
        for path in (folder / "classes").rglob("*.class"):
            jar.write(path, path.relative_to(folder / "classes"))
    with zipfile.ZipFile(folder / "corp.aar", "w") as aar:
        aar.write(folder / "corp.jar", "classes.jar")


def suite(folder, own, group="algorithms: sha-256, sizes: 64", more=""):
    """Measures the libraries in `own`, unless `more` names others."""
    entries = "".join(f"  {name}: {{{entry}}}\n" for name, entry in own.items())
    more = more or f"libraries: [{', '.join(own)}]"
    path = folder / "suite.yaml"
    path.write_text(f"own_libraries:\n{entries}{more}\n{BRIEF}cases: {{{group}}}\n")
    return path
