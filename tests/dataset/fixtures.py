import json
from pathlib import Path

FORMAT_1 = Path(__file__).with_name("format-1")
ABOUT = {
    "title": "AES & <SHA>: 100% {of} $(it) | é",
    "authors": ["Family, Given", {"name": "Tests and Trials Lab", "orcid": "0000-0000-0000-000X"}],
    "licence": "cc by 4.0",
    "doi": "https://doi.org/10.0000/test",
}
GOOGLE_BENCHMARK = json.dumps(
    {
        "context": {
            "host_name": "private-laptop",
            "executable": "/home/private/bench",
            "num_cpus": 1,
        },
        "benchmarks": [
            {
                "name": "BM_SHA256/1024",
                "iterations": 9,
                "real_time": 700,
                "cpu_time": 700,
                "time_unit": "ns",
            }
        ],
    }
)
