"""Kernels that use vector lanes, at awkward sizes and on a processor with narrower ones."""

import os
import subprocess
import sys

import numpy as np
import pytest
import skimage.data
from scipy import ndimage

from natstat_core import InputError, circular, contours, filters, grouping, tilt
from natstat_core._support import percentiles

GRASS = skimage.data.grass() / 255


def answers():
    x, y, direction = np.random.default_rng(0).uniform(0, 360, (3, 900))
    return {
        "disparity": tilt.disparity(GRASS[:41, 3:90], GRASS[:41, 10:97], (-2, 19)),
        "texture": tilt.texture_cue(GRASS[:33, :45]),
        "pairs": contours.count_pairs(contours.Edges(x, y, direction)).counts.sum(axis=(1, 2)),
    }


def test_the_oldest_processor_agrees(tmp_path):
    script = f"from {__name__} import *; np.savez(sys.argv[1], **answers())"
    oldest = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "a.npz"], env=os.environ | oldest, check=True
    )
    for name, expected in answers().items():
        np.testing.assert_allclose(np.load(tmp_path / "a.npz")[name], expected, 1e-3, 0.01)


@pytest.mark.parametrize("shape", [(1, 40), (2, 17), (5, 16), (7, 65), (30, 33)])
@pytest.mark.parametrize("offsets", [(0, 0), (-3, 12), (-3, 13), (6, 15), (-15, -4)])
@pytest.mark.parametrize("sigma", [0.8, 3])
def test_disparity_of_any_size(shape, offsets, sigma):
    left, right = np.random.default_rng(0).random((2, *shape))
    left[0, :2] = right[0, :2] = 0, 1
    found = tilt.disparity(left, right, offsets, sigma)
    seen = np.s_[:, max(offsets[0], 0) : shape[1] + min(offsets[1], 0)]
    expected = tilt.plain.disparity(left, right, offsets, sigma)
    assert np.mean(abs(found - expected)[seen] < 0.01) > 0.99
    assert np.isnan(found).sum() == found.size - found[seen].size


@pytest.mark.parametrize("shape", [(9, 9), (10, 47), (48, 8), (160, 161)])
def test_gradients_and_texture_of_any_size(shape):
    picture = GRASS[: shape[0], : shape[1]]
    rightward = ndimage.gaussian_filter(picture, 1, order=(0, 1), radius=3)
    inner = np.s_[3:-3, 3:-3]
    np.testing.assert_allclose(filters.gradient(picture, 1)[0][inner], rightward[inner], atol=2e-3)
    apart = circular.distance(tilt.texture_cue(picture, 2), tilt.plain.texture_cue(picture, 2), 180)
    assert apart.max() < 0.1


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1), (2, 2), (2, 30), (30, 2)])
def test_a_picture_with_no_inside_has_no_lines_or_edges(shape):
    picture = GRASS[: shape[0], : shape[1]]
    assert len(grouping.find_lines(picture)) == len(contours.extract_edges(picture)) == 0


def test_pairs_at_extreme_distances():
    edges = contours.Edges([0, 10, 9e6], [0, 0, 0], [0, 0, 0])
    assert contours.count_pairs(edges).counts.sum() == 2
    assert contours.count_pairs(edges, contours.PairBins((1e-9, 1e-8))).counts.sum() == 0
    assert contours.count_pairs(edges, contours.PairBins((1, 1e30))).counts.sum() == 6
    with pytest.raises(InputError, match="span"):
        contours.count_pairs(contours.Edges([0, 1e300], [0, 0], [0, 0]))


@pytest.mark.parametrize("count", [1, 2, 101, 1000])
def test_percentiles(count):
    values, percents = np.random.default_rng(count).normal(size=count), (0, 5, 50, 99, 100)
    assert percentiles(values, *percents) == pytest.approx(np.percentile(values, percents))
