"""The kernels of the observer of velocity, against their definitions."""

import numpy as np
import pytest
from scipy import optimize

from natstat_core.motion import plain
from natstat_core.motion._kernels.cells import cell_means
from natstat_core.motion._kernels.phases import climb


@pytest.mark.parametrize("count", [5, 16, 1001])
def test_the_climb_ends_at_the_top(count):
    rng = np.random.default_rng(count)
    waves, weight = rng.normal(0, 0.5, (2, count)), np.full(count, 1 / count)
    phase = rng.normal(0, 0.3, count) - np.array([0.9, -0.6]) @ waves + 6 * np.pi
    shift, height, *_ = climb(waves, weight, phase, np.zeros(2), np.full(2, 1e6))
    best = optimize.minimize(lambda s: -plain.log_likelihood(s, waves, weight, phase), [0, 0])
    assert shift == pytest.approx(best.x, abs=0.005) and height == pytest.approx(-best.fun, 1e-3)


@pytest.mark.parametrize("shape", [(16, 16), (21, 47), (30, 64)])
@pytest.mark.parametrize("scatter", [0, 0.05, 3])
def test_cell_means(shape, scatter):
    rng, cells = np.random.default_rng(0), [-(-side // 4) for side in shape]
    bands = np.full((2, 1, *shape), np.nan, np.float32)
    bands[..., 3:-3, 3:-3] = rng.normal(size=bands[..., 3:-3, 3:-3].shape)
    shift = 1.3 - 2.6j + rng.normal(0, scatter, (1, *cells, 2)) @ [1, 1j]
    for expected in plain.cell_means(*bands[:, 0], shift[0]):
        found = np.zeros((len(expected), 1, *cells), np.float32)
        cell_means(*bands, shift, found)
        assert expected.any()
        np.testing.assert_allclose(found[:, 0], expected, atol=1e-4)
