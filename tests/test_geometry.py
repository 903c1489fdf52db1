"""The geometry of pairs of elements and of stereo cameras, against symmetries and constructions."""

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from natstat_core import circular
from natstat_core.contours import Edges, PairBins, geometry, pair_geometry
from natstat_core.tilt import Camera, half_occluded

lengths, angles = st.floats(1, 500), st.floats(-720, 720)
places = st.builds(complex, st.floats(-500, 500), st.floats(-500, 500))
cameras = st.builds(
    Camera,
    focal=st.tuples(lengths, lengths),
    centre=st.tuples(st.floats(-20, 20), st.floats(-20, 20)),
    baseline=st.floats(0.01, 1),
    offset=st.floats(-5, 5),
)


def element(place, direction):
    """``place`` is rightward plus i times upward, where ``y`` runs down."""
    return Edges(place.real, -place.imag, direction)


def toward(angle):
    return np.exp(1j * np.radians(angle))


def alike(a, b, period):
    return circular.distance(a, b, period) < 1e-6


@given(places, angles, lengths, angles, angles, st.sampled_from([1, -1]))
def test_a_pair_has_the_geometry_it_was_built_with_in_any_place_turn_and_mirror(
    place, heading, distance, phi, turn, mirror
):
    there = place + distance * toward(heading + mirror * phi)
    pair = pair_geometry(element(place, heading), element(there, heading + mirror * turn))
    assert pair.distance == pytest.approx(distance)
    assert -90 <= pair.phi <= 90 and -90 <= pair.theta <= 90
    assert alike(pair.phi, mirror * phi, 180)
    assert alike(geometry.turn_angle(pair.theta, pair.same_polarity), mirror * turn, 360)


@given(places, angles, places, angles)
def test_a_pair_seen_from_its_other_end(here, heading, there, other_heading):
    assume(abs(here - there) > 1)
    first, second = element(here, heading), element(there, other_heading)
    forth, back = pair_geometry(first, second), pair_geometry(second, first)
    assert alike(back.theta, -forth.theta, 180) and alike(back.phi, forth.phi - forth.theta, 180)


@given(lengths, angles, st.floats(1, 359))
def test_tangents_of_one_circle_are_cocircular(radius, start, arc):
    pair = pair_geometry(*(element(radius * toward(a), a + 90) for a in (start, start + arc)))
    assert alike(geometry.cocircular(pair.phi), pair.theta, 180)


@given(st.floats(-1, 1), lengths)
def test_tangents_of_a_parabola_are_parabolic_from_its_vertex(bend, x):
    tangent = np.degrees(np.arctan(2 * bend * x))
    pair = pair_geometry(element(0j, 0), element(complex(x, bend * x**2), tangent))
    assert alike(geometry.parabolic(pair.phi), pair.theta, 180)


@given(st.integers(1, 90), st.data())
def test_joining_polarity_puts_each_bin_at_its_turn_and_splitting_undoes_it(half, choices):
    bins = PairBins(angle_bins=2 * half)
    theta, same = (choices.draw(st.integers(0, size - 1)) for size in bins.shape[2:])
    table = np.arange(2 * bins.angle_bins).reshape(-1, 2)
    joined = geometry.join_polarity(table)
    turn = geometry.turn_angle(bins.angle.centres[theta], same)
    assert joined[bins.turn.index(turn)] == table[theta, same]
    assert np.array_equal(geometry.split_polarity(joined), table)


@given(cameras, arrays(float, (3, 4), elements=st.floats(0.5, 50)))
def test_range_and_disparity_are_those_of_points_projected_into_both_eyes(camera, depth):
    (fx, fy), (cx, cy), (rows, columns) = camera.focal, camera.centre, np.indices(depth.shape)
    x, y = (columns - cx) * depth / fx, (rows - cy) * depth / fy
    on_the_right = fx * (x - camera.baseline) / depth + cx + camera.offset
    distance = np.linalg.norm([x, y, depth], axis=0)
    assert camera.range_of(columns - on_the_right) == pytest.approx(distance, rel=1e-5)
    assert camera.disparity_of(distance) == pytest.approx(columns - on_the_right, 1e-5, 1e-5)


@given(cameras, st.integers(1, 5))
def test_a_scaled_camera_looks_through_the_middle_of_each_square(camera, factor):
    small = camera.scaled(factor)
    for coarse, fine in zip(small.rays((2, 3)), camera.rays((2 * factor, 3 * factor)), strict=True):
        assert coarse.ravel() == pytest.approx(fine.reshape(-1, factor).mean(axis=1), abs=1e-9)
    middle = camera.range_of(np.full((factor, factor), 12.0))[factor // 2, factor // 2]
    if factor % 2:
        assert small.range_of(np.full((1, 1), 12 / factor)) == pytest.approx(middle, rel=1e-5)


shapes = array_shapes(min_dims=2, max_dims=2, max_side=9)


@given(arrays(float, shapes, elements=st.integers(-3, 5).map(float) | st.just(np.nan)))
def test_a_pixel_is_hidden_if_it_leaves_the_frame_or_a_later_one_overtakes_it(disparity):
    width = disparity.shape[1]
    expected = [
        [
            x - d < 0 or x - d >= width or any(k - row[k] <= x - d for k in range(x + 1, width))
            for x, d in enumerate(row)
        ]
        for row in disparity
    ]
    assert half_occluded(disparity).tolist() == expected
