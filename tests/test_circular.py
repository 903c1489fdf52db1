import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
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
