"""A launch's time must grow no faster than its number of sizes."""

from launches import launch, planned
from payloads import command


def test_thousands_of_sizes_fit_in_a_minute_of_cpu_time():
    # They take about a second. Searching the line for each case took hours.
    limited = ["sh", "-c", 'ulimit -t 60; exec "$@"', "sh", *command("openssl")]
    cases = launch(limited, planned("openssl", "md5", "hash", range(8, 3008)))
    assert [case["size_bytes"] for case in cases] == list(range(8, 3008))
