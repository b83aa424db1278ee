import pytest

from cipherstats import warmup_labels
from stats.simulation import scaled, simulate


def test_noise_alone_is_seldom_called_unsteady():
    assert (warmup_labels(simulate(1, replicates=200))["label"] == "steady").mean() >= 0.95


@pytest.mark.parametrize("step_at", [4, 5, 6])
def test_a_jit_step_in_one_size_marks_only_its_launch(step_at):
    samples = simulate(2, sample_noise=0.02)
    cold = samples.eval(f"launch == 3 and size_bytes == 4096 and sample < {step_at}")
    labels = warmup_labels(scaled(samples, cold, 10))
    assert labels["label"].tolist() == ["steady", "steady", "steady", "warming", "steady"]
    assert labels.loc[3, "size_bytes"] == 4096


def test_gradual_throttling_is_slowing():
    samples = simulate(3, sample_noise=0.02)
    samples["time_ns"] *= 1.04 ** samples["sample"]
    assert set(warmup_labels(samples)["label"]) == {"slowing"}


@pytest.mark.parametrize("samples", [1, 3])
def test_too_few_samples_are_not_called_steady(samples):
    assert set(warmup_labels(simulate(4, samples=samples))["label"]) == {"unknown"}
