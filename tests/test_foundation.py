import numpy as np
import pandas as pd
import pytest
from scipy import fft, stats

from natstat_core import InputError, bayes, filters, psychophysics
from natstat_core._files import replacing


def test_log_gabor_is_at_half_height_at_its_stated_bandwidth():
    gain = filters.log_gabor((1, 1000), 0.1, octaves=2)[0]
    assert gain[[0, 50, 100, 200]] == pytest.approx([0, 0.5, 1, 0.5], abs=1e-5)
    assert filters.orientation_tuning((9, 9), 20, 40)[0, 1] == pytest.approx(1, abs=1e-5)


def test_the_gradient_filter_points_up_the_screen_toward_brightness():
    rows = np.arange(64)[:, None] + np.zeros(64)
    image = np.sin(-2 * np.pi * rows / 64)
    gradient = fft.ifft2(fft.fft2(image) * filters.gaussian_gradient(image.shape, 0.1))
    assert gradient[0, 0] == pytest.approx(2j * np.pi / 64, abs=1e-4)


def test_cross_validation_smooths_sparse_counts_more_and_gets_nearer_the_truth():
    truth = np.exp(3 * np.cos(np.linspace(0, 2 * np.pi, 72, endpoint=False)))
    truth /= truth.sum()
    rng = np.random.default_rng(0)
    sparse, dense = (rng.multinomial(n, truth, size=10) for n in (10, 1_000_000))
    chosen = bayes.choose_smoothing(sparse)
    assert chosen.blur > 1 > bayes.choose_smoothing(dense).blur
    smoothed = bayes.density(sparse.sum(axis=0), chosen)
    assert smoothed.sum() == pytest.approx(1)
    assert np.abs(smoothed - truth).sum() < 0.6 * np.abs(sparse.sum(axis=0) / 100 - truth).sum()


def test_the_bootstrap_of_a_mean_matches_its_standard_error():
    values = np.random.default_rng(0).normal(size=400)
    estimate = bayes.bootstrap(np.divide, values, np.ones(400), n_resamples=4000, rng=0)
    assert estimate.value == pytest.approx(values.mean())
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * stats.sem(values), rel=0.06)


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    target = tmp_path / "result.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "old" and list(tmp_path.iterdir()) == [target]


def test_one_image_has_no_interval():
    found = bayes.mean([3.0])
    assert found.value == 3 and np.isnan([found.low, found.high]).all()


@pytest.mark.parametrize("answer", [0.9, np.nan, 2])
def test_an_answer_is_yes_or_no(answer):
    trials = pd.DataFrame({"size": [1, 1], "truth": [0, 1], "said": [1, answer]})
    with pytest.raises(InputError, match="said has values other than 0 and 1"):
        psychophysics.tally(trials, ["size"], "truth", "said")
