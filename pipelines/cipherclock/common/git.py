"""The commit of a checkout. A wheel's build runs this file alone, so it imports nothing of ours."""

import subprocess
from pathlib import Path

EDITED = "-dirty"
_SOURCE = ("analysis", "data/published", "device_payloads", "notebooks", "pipelines")


def commit_of(checkout: Path) -> str:
    """Its HEAD, marked if the source was edited since. Empty if git cannot tell."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]
        done = subprocess.run(command, cwd=checkout, capture_output=True, check=True)
        return done.stdout.decode(errors="replace").strip()

    # Or git would answer for a repository that merely lies around it.
    if not (checkout / ".git").exists():
        return ""
    try:
        head = git("rev-parse", "HEAD")
        return head + EDITED * bool(git("status", "--porcelain", "-uno", "--", *_SOURCE))
    except (OSError, subprocess.CalledProcessError):
        return ""
