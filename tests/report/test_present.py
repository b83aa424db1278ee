import pandas as pd

from cipherclock.commands import analyze
from cipherstats.core.keys import CASE


def test_a_warning_says_which_cases_of_an_algorithm_are_unsupported(capsys):
    usual = dict.fromkeys(CASE, "") | {"library": "openssl", "size_bytes": 16, "reason": "why"}
    rows = [
        {"algorithm": "aes-256-gcm", "status": "measured"},
        {"algorithm": "aes-256-gcm", "status": "unsupported", "variant": "new key"},
        {"algorithm": "aes-128-cbc", "status": "measured"},
        {"algorithm": "aes-128-cbc", "status": "unsupported", "size_bytes": 17},
        {"algorithm": "lea-128-gcm", "status": "unsupported"},
    ]
    analyze.warn_of_unsupported(pd.DataFrame([usual | row for row in rows]))
    assert capsys.readouterr().err.splitlines() == [
        "warning: openssl aes-256-gcm is unsupported for variant new key: why",
        "warning: openssl aes-128-cbc is unsupported for size 17 B: why",
        "warning: openssl lea-128-gcm is unsupported: why",
    ]
