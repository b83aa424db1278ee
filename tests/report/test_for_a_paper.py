"""The styles `column` and `page`, in a real LaTeX document."""

import itertools
import re
import subprocess

import pandas as pd
import pytest

import needs
from cipherclock.commands import analyze
from cipherstats import Results, plots, summarize
from cipherstats.core.names import written
from cipherstats.experiments import simulated, soak
from cipherstats.page import saving
from cipherstats.plots import devices
from cipherstats.plots.theme import house_style
from cipherstats.present.styles import STYLES
from report.paper_document import compile_all
from report.study import campaign
from stats.simulation import join, simulate


@pytest.mark.parametrize(("style", "width_points"), [("column", 237.6), ("page", 504)])
def test_figures_have_their_final_size_and_legible_names(style, width_points, tmp_path):
    analyze.write_results(
        join(simulate(1), simulate(2, library="mbedtls")), tmp_path, STYLES[style]
    )
    figures = [path.read_text() for path in tmp_path.glob("figures/*.svg")]
    assert len(figures) == 2
    for svg in figures:
        assert float(re.search(r'width="([\d.]+)pt"', svg)[1]) <= width_points
        assert min(map(float, re.findall(r"font(?:-size)?: (?:\w+ )*?([\d.]+)px", svg))) >= 7
        assert "AES-128-GCM" in svg and "Mbed TLS" in svg and "simulated data" in svg


def test_two_columns_hold_every_figure_and_table(tmp_path):
    needs.installed("pdflatex", "pdftotext")
    words = "A sentence that is far too long for one line of a table. " * 3
    wide = pd.DataFrame(
        {f"column_{at}": [f"{at} {words}{row}" for row in range(30)] for at in range(12)}
    )
    analyze.write_results(campaign(), tmp_path, STYLES["column"])
    saving.save_latex(wide, tmp_path / "tables/wide.tex", "Wide and long.", STYLES["column"])
    log = compile_all(tmp_path, tmp_path / "paper")
    assert "Overfull" not in log and "too large" not in log and "undefined" not in log
    pdf = ["pdftotext", "-layout", tmp_path / "paper/paper.pdf", "-"]
    text = subprocess.run(pdf, capture_output=True, text=True, check=True).stdout
    assert re.search(r"algorithm.*Mbed.*OpenSSL", text) and "column 11" in text
    assert r"\label{tab:by_library}" in (tmp_path / "tables/by_library.tex").read_text()


@pytest.mark.parametrize(
    ("name", "usual"),
    [
        ("aes-128-gcm in openssl", "AES-128-GCM in OpenSSL"),
        ("xchacha20-poly1305, bouncycastle", "XChaCha20-Poly1305, Bouncy Castle"),
        ("ecdsa-p256-sha256", "ECDSA P-256 SHA-256"),
        ("x25519-ml-kem-768", "X25519-ML-KEM-768"),
        ("my-openssl decrypts", "my-openssl decrypts"),
    ],
)
def test_names_are_as_people_write_them(name, usual):
    assert written(name) == usual


def drawn(charts, style):
    figure = next(charts.in_style(style)).figure
    with house_style(style):
        figure.draw_without_rendering()
    return figure


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("count", [4, 17])
def test_long_names_of_devices_leave_room_for_the_panels(style, count):
    samples = [
        simulate(at, device=f"Samsung Galaxy Note {at}", algorithm=name, sizes=[16])
        for at in range(count)
        for name in ("md5", "sha-1", "sha-256", "sha-512")
    ]
    figure = drawn(devices.side_by_side(summarize(join(*samples))), STYLES[style])
    assert figure.get_figheight() < 8.5
    assert all(axes.get_position().height * figure.get_figheight() > 0.8 for axes in figure.axes)


def test_sizes_under_a_narrow_panel_do_not_overlap():
    samples = [simulate(1, algorithm=name, sizes=[10**4, 10**5]) for name in ("md5", "sha-1")]
    figure = drawn(plots.throughput(summarize(join(*samples))), STYLES["column"])
    boxes = [each.get_window_extent() for each in figure.axes[0].get_xticklabels()]
    assert len(boxes) > 1 and not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


@pytest.mark.parametrize("style", STYLES)
def test_figures_of_several_devices_keep_their_kind(style):
    samples = join(
        *(
            simulate(at, device=f"desk {at % 2}", kind="host", library=library)
            for at, library in enumerate(["openssl", "openssl", "mbedtls", "mbedtls"])
        )
    )
    soaks = simulated.soaks(1, percent_per_c=-0.5)
    results, steps = Results.of(samples, experiments=soaks), soak.steps(soaks)
    for charts, kind in [
        (devices.fleet(results.fleet, results.comparison), "host"),
        (devices.side_by_side(results.summary), "host"),
        (soak.plot_rates(steps, results.heat), "simulated"),
        (soak.plot_temperatures(steps), "simulated"),
    ]:
        assert kind in next(charts.in_style(STYLES[style])).figure.get_suptitle()
