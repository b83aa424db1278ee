import pandas as pd
import pytest

from cipherclock.common.errors import InputError
from cipherclock.tidy.stage import write_labels
from report.study import make_study, reported, text_of
from stats.simulation import join, simulate

LABEL = "Old <b>battery</b>"


@pytest.fixture
def study(tmp_path):
    series = [
        (device, library) for device in ("twin-1", "twin-2") for library in ("openssl", "mbedtls")
    ]
    samples = (
        simulate(n, device=device, library=library) for n, (device, library) in enumerate(series)
    )
    return make_study(tmp_path, join(*samples))


@pytest.mark.exhaustive
def test_the_report_shows_a_label_and_the_result_tables_keep_the_name(study):
    write_labels(study / "data/tidy", {"twin-1": LABEL})
    page = text_of(reported(study, "throughput"))
    assert "Old &lt;b&gt;battery" in page and "twin-1" not in page and LABEL not in page
    assert "For all devices of the kind simulated" in page
    assert (study / "results/figures/throughput/devices-simulated.svg").exists()
    tables = study / "results/tables"
    assert set(pd.read_csv(tables / "summary.csv")["device"]) == {"twin-1", "twin-2"}
    assert set(pd.read_csv(tables / "fleet.csv")["devices"]) == {2}
    assert set(pd.read_csv(tables / "ratios.csv")["factor"]) == {"device"}


@pytest.mark.parametrize(
    "given", [{"twin-1": "twin-2"}, {"twin-1": "HTC One X"}, {"twin-1": "a", "twin-2": "a"}]
)
def test_no_label_may_join_two_devices(study, given):
    with pytest.raises(InputError, match="would name 2 devices"):
        write_labels(study / "data/tidy", given)


def test_a_label_for_no_device_names_those_there_are(study, capsys):
    write_labels(study / "data/tidy", {"twin-3": "mine"})
    assert "It has: model, twin-1, twin-2" in capsys.readouterr().err
