import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from pycircstat2.correlation import circ_corrcc
from scipy import stats

from natstat_core import circular

angles = st.floats(-1e4, 1e4)
periods = st.sampled_from([180, 360])
pairs = st.lists(st.tuples(st.integers(-720, 720), st.integers(-720, 720)), min_size=3, max_size=12)


@given(angles, periods, st.sampled_from([0, -90, -180]))
def test_wrapping_stays_in_range_and_keeps_the_angle(angle, period, start):
    wrapped = circular.wrap(angle, period, start)
    assert start <= wrapped < start + period
    assert np.cos(2 * np.pi * (wrapped - angle) / period) == pytest.approx(1)


@given(angles, angles, periods)
def test_a_difference_is_the_shortest_turn_that_leads_there(a, b, period):
    shortest = np.abs(a - b + period * np.arange(-120, 121)).min()
    assert circular.distance(a, b, period) == pytest.approx(shortest, abs=1e-9)
    arrived = b + circular.difference(a, b, period)
    assert np.exp(2j * np.pi * (arrived - a) / period) == pytest.approx(1)


@given(st.lists(angles, min_size=1, max_size=20), periods)
def test_mean_and_variance_match_scipy_and_skip_unknowns(sample, period):
    with_gap, spread = [*sample, np.nan], stats.circvar(sample, high=period)
    assert circular.variance(with_gap, period) == pytest.approx(spread, abs=1e-9)
    assume(spread < 0.999)
    mean = circular.mean(with_gap, period)
    assert 0 <= mean < period
    assert circular.distance(mean, stats.circmean(sample, high=period), period) < 1e-6


def test_angles_that_cancel_or_are_missing_have_no_mean():
    assert np.isnan([circular.mean([0, 90], 180), circular.mean([], 180)]).all()


@given(pairs, periods)
def test_correlation_is_fisher_and_lees_sum_over_every_two_samples(sample, period):
    a, b = np.transpose(sample)
    first, second = (np.sin(2 * np.pi * np.subtract.outer(v, v) / period) for v in (a, b))
    found = circular.correlation([*a, np.nan], [*b, 7], period)
    if min(np.abs(first).max(), np.abs(second).max()) < 1e-9:
        assert np.isnan(found)
    else:
        expected = (first * second).sum() / np.sqrt((first**2).sum() * (second**2).sum())
        assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("period", [180, 360])
def test_the_correlation_is_fisher_and_lees(period):
    rng = np.random.default_rng(0)
    a = rng.uniform(0, period, 200)
    b = 70 - a + rng.normal(0, period / 7, 200)
    peer = circ_corrcc(*(2 * np.pi / period * np.array([a, b])), method="fl")
    assert circular.correlation(a, b, period) == pytest.approx(peer, abs=1e-12)
    assert circular.correlation([*a, np.nan], [*b, 3], period) == pytest.approx(peer)
    assert np.isnan(circular.correlation([40] * 200, b, period))
    assert np.isnan(circular.correlation_interval([], [], period)).all()


@pytest.mark.parametrize("count", [300, 20_000])
def test_the_interval_is_as_wide_as_the_coefficient_varies(count):
    rng = np.random.default_rng(0)

    def draw():
        a = rng.uniform(0, 180, count)
        return a, a + rng.normal(0, 25, count)

    spread = np.std([circular.correlation(*draw(), 180) for _ in range(150)])
    low, high = circular.correlation_interval(*draw(), 180, rng=0)
    assert (high - low) / 3.92 == pytest.approx(spread, rel=0.2)


def test_repeats_of_a_stimulus_do_not_narrow_the_interval():
    a, b = np.random.default_rng(0).uniform(0, 180, (2, 100))
    once = circular.correlation_interval(a, a + b / 2, 180, rng=0)
    repeated = np.repeat([a, a + b / 2, np.arange(100)], 6, axis=1)
    units = repeated[2].astype(int)
    assert circular.correlation_interval(*repeated[:2], 180, rng=0, units=units) == pytest.approx(
        once
    )


def test_a_whole_weight_repeats_an_angle_and_an_axis_takes_each_row():
    rng = np.random.default_rng(0)
    angles, weights = rng.uniform(0, 180, (3, 7)), rng.integers(0, 4, (3, 7))
    repeated = [np.repeat(*row) for row in zip(angles, weights, strict=True)]
    expected = [stats.circmean(row, high=180) for row in repeated]
    assert circular.mean(angles, 180, axis=1, weights=weights) == pytest.approx(expected)
    assert circular.mean(angles.T, 180, axis=0, weights=weights.T) == pytest.approx(expected)


def test_sets_that_share_their_resamples_get_the_intervals_that_each_gets_alone():
    rng = np.random.default_rng(0)
    a, noise = rng.uniform(0, 180, 300), rng.normal(0, 20, (3, 300))
    noise[2, :40] = np.nan
    sets = [(a, a + each, np.arange(300) // 2) for each in noise]
    for (a, b, units), found in zip(sets, circular.correlations(sets, 180, 200, 1), strict=True):
        assert found.value == pytest.approx(circular.correlation(a, b, 180))
        alone = circular.correlation_interval(a, b, 180, 200, 1, units=units)
        assert (found.low, found.high) == pytest.approx(alone)


def test_many_pairs_correlate_as_the_few_that_they_repeat():
    a, noise = np.random.default_rng(0).uniform(0, 180, (2, 500))
    few = circular.correlation(a, a + noise / 3, 180)
    many = circular.correlation(np.tile(a, 99), np.tile(a + noise / 3, 99), 180)
    assert many == pytest.approx(few, abs=1e-6)
