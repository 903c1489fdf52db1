import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from natstat_core import InputError, circular
from natstat_core.binning import OUTSIDE, CircularAxis, LinearAxis, histogram, look_up, sums

# Whole edges and values in halves, so that many values lie on an edge.
linear_axes = st.sets(st.integers(-6, 6), min_size=2).map(lambda e: LinearAxis(tuple(sorted(e))))
halves = st.integers(-14, 14).map(lambda number: number / 2)
samples = st.lists(st.tuples(halves, halves, halves), min_size=1, max_size=30).map(np.transpose)
circular_axes = st.builds(
    CircularAxis, st.integers(1, 72), st.sampled_from([180, 360]), st.integers(-180, 180)
)


@given(linear_axes, halves | st.floats())
def test_a_linear_bin_is_closed_on_the_left(axis, value):
    holding = [k for k in range(len(axis)) if axis.edges[k] <= value < axis.edges[k + 1]]
    assert [axis.index(value)] == (holding or [OUTSIDE])


@given(circular_axes, st.floats(-1e4, 1e4))
def test_a_circular_bin_is_the_one_with_the_nearest_centre(axis, angle):
    distances = circular.distance(axis.centres, angle, axis.period)
    assert distances[axis.index(angle)] <= distances.min() + 1e-9
    assert (axis.index([np.nan, np.inf]) == OUTSIDE).all()


@given(linear_axes, linear_axes, samples)
def test_counts_and_sums_match_scipy(across, down, sample):
    x, y, term = sample
    # SciPy's last bin is closed on the right too, so its edges are moved off the values.
    edges = [np.subtract(axis.edges, 0.1) for axis in (across, down)]
    counts, totals = (
        stats.binned_statistic_2d(x, y, term, how, edges).statistic for how in ("count", "sum")
    )
    assert np.array_equal(histogram([across, down], [x, y]), counts)
    assert np.array_equal(sums([across, down], [x, y], [None, term]), [counts, totals])


@given(linear_axes, circular_axes, halves, st.floats(-720, 720) | st.just(np.nan))
def test_a_sample_is_looked_up_in_the_cell_that_counted_it(rings, circle, distance, angle):
    counts = histogram([rings, circle], [[distance], [angle]])
    table = np.arange(counts.size, dtype=float).reshape(counts.shape)
    found = look_up(table, [rings, circle], [distance, angle])
    np.testing.assert_equal(found, table[counts == 1].item() if counts.any() else np.nan)


@pytest.mark.parametrize("edges", [(1,), (1, 1), (2, 1), (0, np.nan)])
def test_bad_bin_edges_are_refused(edges):
    with pytest.raises(InputError):
        LinearAxis(edges)
