"""The observer of velocity, against movies whose true motion is known."""

import tracemalloc

import numpy as np
import pytest
import skimage.data

from natstat_core import InputError
from natstat_core.motion import CHANNELS, Velocity, estimate_velocity, movies

SHAPE = (8, 144, 192)
PHOTO = skimage.data.camera()
Y, X = np.indices(SHAPE[1:])


def toward(degrees, speed):
    return speed * np.cos(np.radians(degrees)), speed * np.sin(np.radians(degrees))


def filmed(frames):
    """Eight bits, with a little sensor noise."""
    noise = np.random.default_rng(0).standard_normal(np.shape(frames))
    return np.clip(128.5 + 110 * frames + noise, 0, 255).astype(np.uint8)


def assert_near(found, truth, degrees=5, share=0.15):
    ratio = complex(*found) / complex(*truth)
    assert abs(np.angle(ratio, deg=True)) < degrees, (found, truth)
    assert abs(abs(ratio) - 1) < share, (found, truth)


@pytest.mark.parametrize("direction", [0, 10, 30, 45, 112, 200, 270])
@pytest.mark.parametrize(("speed", "period"), [(0.25, 24), (1.2, 5), (2, 16), (16, 64)])
def test_a_grating_moves_across_its_bars(direction, speed, period):
    truth = toward(direction, speed)
    seen = estimate_velocity(filmed(movies.grating((4, 144, 192), truth, period=period).frames))
    assert_near(seen.overall, truth, degrees=2, share=0.05)
    assert_near(seen.first_order.at(1, 90, 70), truth)
    assert not np.dot(seen.second_order.overall, truth) < 0


@pytest.mark.parametrize("truth", [toward(20, 0.3), toward(140, 3), toward(250, 16)])
@pytest.mark.parametrize("kind", ["plaid", "dots", "photograph"])
def test_a_rigid_pattern_is_followed_in_luminance(kind, truth):
    movie = {
        "plaid": lambda: movies.plaid(SHAPE, truth, angles=(-25, 60), period=60),
        "dots": lambda: movies.dots(SHAPE, truth, rng=1),
        "photograph": lambda: movies.sliding(PHOTO, SHAPE, truth),
    }[kind]()
    seen = estimate_velocity(filmed(movie.frames))
    assert_near(seen.overall, truth)
    assert seen.agreement > 0.95
    assert seen.unexplained < 0.1
    assert set(np.unique(seen.channel)) <= {0, CHANNELS.index("luminance")}


def test_dots_far_faster_than_any_cell_can_follow():
    assert_near(estimate_velocity(movies.dots(SHAPE, (37, 0), rng=2).frames).overall, (37, 0))


@pytest.mark.parametrize("noise", ["moving", "replaced"])
def test_a_quarter_of_the_dots_is_enough(noise):
    movie = movies.dots(SHAPE, toward(65, 5), coherence=0.25, noise=noise, density=0.01, rng=3)
    assert_near(estimate_velocity(filmed(movie.frames)).overall, movie.velocity)


def test_less_coherence_leaves_more_uncertainty():
    def uncertainty(coherence):
        movie = movies.dots(SHAPE, (4, 0), coherence=coherence, noise="replaced", rng=4)
        return np.nanmedian(estimate_velocity(movie.frames).first_order.uncertainty)

    assert uncertainty(0.3) > 1.5 * uncertainty(1)


@pytest.mark.parametrize("truth", [toward(0, 2), toward(125, 6)])
def test_reverse_phi_runs_backward_in_first_order_only(truth):
    seen = estimate_velocity(movies.reverse_phi(movies.dots(SHAPE, truth, rng=5)).frames)
    assert_near(seen.first_order.overall, np.negative(truth))
    assert_near(seen.second_order.overall, truth)


@pytest.mark.parametrize("kind", ["still", "blank", "flashing", "fading", "counterphase", "snow"])
def test_flicker_and_stillness_have_no_direction(kind):
    still = movies.sliding(PHOTO, SHAPE, (0, 0)).frames
    wave = np.cos(1.1 * np.arange(SHAPE[0]))[:, None, None]
    frames = {
        "still": still,
        "blank": 0 * still,
        "flashing": 0 * still + wave / 2,
        "fading": still * (0.6 + 0.3 * wave),
        "counterphase": np.sin((X + Y / 2) / 3) * wave,
        "snow": np.random.default_rng(6).uniform(-1, 1, SHAPE),
    }[kind]
    for seen in map(estimate_velocity, (frames, filmed(frames))):
        assert np.isnan([seen.overall, seen.first_order.overall, seen.second_order.overall]).all()
        assert np.mean(seen.channel > 0) < 0.02
        assert not seen.unexplained < 0.9


@pytest.mark.parametrize("dynamic", [False, True])
def test_an_envelope_is_carried_by_contrast(dynamic):
    movie = movies.contrast_envelope(SHAPE, toward(160, 3), period=48, dynamic=dynamic, rng=7)
    seen = estimate_velocity(filmed(movie.frames))
    assert_near(seen.contrast.overall, movie.velocity)
    assert_near(seen.overall, movie.velocity)
    assert np.isnan(seen.first_order.overall).all()


@pytest.mark.parametrize("kind", movies.DISTURBANCES)
def test_a_disturbance_is_followed_and_the_rest_is_still(kind):
    for truth in toward(35, 4), toward(260, 7):
        movie = movies.disturbance(kind, PHOTO[100:340, 60:460], 8, truth, radius=36, rng=8)
        seen = estimate_velocity(filmed(movie.frames))
        assert_near(seen.at(3, *movie.path[3]), truth, degrees=15, share=0.3)
        assert CHANNELS[seen.channel[seen.cell(3, *movie.path[3])]] in ("contrast", "flicker")
        assert np.isnan(seen.at(3, 20, 20)).all()


def test_two_surfaces_keep_their_own_velocities():
    left, right = (movies.dots(SHAPE, v, density=0.02, rng=9).frames for v in [(4, 0), (-3, 2)])
    seen = estimate_velocity(np.where(X < 96, left, right))
    assert_near(seen.at(3, 40, 70), (4, 0))
    assert_near(seen.at(3, 150, 70), (-3, 2))
    assert np.isnan(seen.overall).all()


@pytest.mark.parametrize("count", [2, 3, 8, 9, 15, 17])
def test_each_step_has_its_own_answer(count):
    steps = np.random.default_rng(count).choice([-5, -2, 3, 6], count - 1)
    frames = [PHOTO[100:228, 200 - x : 360 - x] for x in np.r_[0, steps.cumsum()]]
    seen = estimate_velocity(frames)
    assert seen.velocity.shape == (count - 1, 16, 20, 2)
    found = [seen.at(time, 80, 64) for time in range(count - 1)]
    np.testing.assert_allclose(found, np.outer(steps, [1, 0]), atol=0.3)


def test_a_round_aperture_does_not_turn_a_grating():
    movie = movies.grating(SHAPE, toward(35, 3), period=16)
    frames = np.where(np.hypot(X - 96, Y - 72) > 60, 0, movie.frames)
    assert_near(estimate_velocity(frames).overall, movie.velocity)


@pytest.mark.parametrize("bars", [abs(Y - 72) > 50, abs(X - 90) > 61, (Y < 13) | (X > 150)])
@pytest.mark.parametrize("kind", ["photograph", "grating"])
def test_bars_cast_no_vote(kind, bars):
    truth = toward(35, 0.5)
    movie = (
        movies.sliding(PHOTO, SHAPE, truth)
        if kind == "photograph"
        else movies.grating(SHAPE, truth)
    )
    seen = estimate_velocity(filmed(np.where(bars, -1, movie.frames)))
    assert_near(seen.overall, truth, degrees=3, share=0.08)
    assert not seen.channel[:, bars[::8, ::8]].any()


@pytest.mark.parametrize("speed", [0.3, 3])
def test_a_large_plain_object_is_not_taken_for_a_picture_in_bars(speed):
    square = np.pad(np.ones((90, 110)), 100)
    frames = movies.sliding(square, SHAPE, toward(40, speed)).frames
    assert_near(estimate_velocity(frames).overall, toward(40, speed), degrees=10, share=0.2)


def test_bars_may_come_and_go():
    frames = movies.sliding(PHOTO, (18, 144, 192), (2, 1)).frames
    frames[:10, :30] = -1
    seen = estimate_velocity(frames)
    for time in (3, 12, 16):
        assert_near(seen.at(time, 96, 80), (2, 1))
    assert np.isnan(seen.at(3, 96, 8)).all()


def test_a_long_movie_keeps_every_step_in_fewer_cells():
    frames = movies.dots((20, 144, 192), (2, 1), rng=11).frames
    whole, thinned = estimate_velocity(frames), estimate_velocity(frames, max_cells=1000)
    assert thinned.spacing == 32 and thinned.channel.size <= 1000
    np.testing.assert_array_equal(thinned.velocity, whole.velocity[:, ::4, ::4])
    np.testing.assert_array_equal(thinned.flicker.velocity, whole.flicker.velocity)


def test_units_do_not_matter():
    frames = filmed(movies.sliding(PHOTO, SHAPE, (2, 1)).frames)
    expected = estimate_velocity(frames)
    for other, gain in (frames * np.uint16(257), 257), (frames * 1e-9 + 1e-3, 1e-9):
        seen = estimate_velocity(other)
        np.testing.assert_allclose(seen.velocity, expected.velocity, atol=0.01)
        np.testing.assert_allclose(seen.change, gain * expected.change, rtol=1e-3)


def test_a_stream_may_refill_one_buffer():
    frames = movies.dots(SHAPE, (2, 1), rng=10).frames

    def stream():
        buffer = np.empty(SHAPE[1:], np.float32)
        for buffer[:] in frames:
            yield buffer

    expected = estimate_velocity(frames).velocity
    np.testing.assert_array_equal(estimate_velocity(stream()).velocity, expected)


def test_only_the_maps_grow_with_the_movie(monkeypatch):
    monkeypatch.setenv("NATSTAT_THREADS", "1")

    def peak(count):
        tracemalloc.start()
        estimate_velocity(np.roll(PHOTO[:240, :320], 2 * time, axis=1) for time in range(count))
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(64) - peak(22) < 42 * 240 * 320  # under a byte for each further pixel


def test_a_velocity_has_a_speed_and_a_direction():
    assert Velocity(3, -4).speed == 5
    assert Velocity(0, -2).direction == 270


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (3, "two frames"),
        ([], "two frames"),
        (np.zeros((1, 40, 40)), "two frames"),
        (np.zeros((40, 40)), "row, column"),
        (np.zeros((2, 40, 40, 3)), "row, column"),
        (np.zeros((2, 40, 40), complex), "real numbers"),
        (np.zeros((2, 7, 40)), "16 a side"),
        ([np.zeros((40, 40)), np.zeros((40, 41))], "differ in size"),
        ([np.zeros((40, 40)), np.full((40, 40), np.nan)], "frame 1 has NaN"),
    ],
)
def test_a_bad_movie_is_refused(frames, cause):
    with pytest.raises(InputError, match=cause):
        estimate_velocity(frames)


@pytest.mark.parametrize("place", [(2, 0, 0), (-1, 0, 0), (0, 40, 0), (0, 0, -1)])
def test_a_place_outside_the_movie_is_refused(place):
    with pytest.raises(InputError, match="give a number from"):
        estimate_velocity(np.zeros((3, 48, 40))).at(*place)


@pytest.mark.parametrize("noise", ["moving", "replaced"])
@pytest.mark.parametrize("speed", [0.3, 0.5, 0.7, 1.0, 1.4])
def test_a_slow_quarter_of_the_dots_is_not_seen_at_the_mean_speed_of_all(speed, noise):
    truth, shape = toward(200, speed), (15, 240, 320)
    movie = movies.dots(shape, truth, coherence=0.25, noise=noise, density=0.01, rng=12)
    seen = estimate_velocity(filmed(movie.frames))
    assert_near(seen.overall, truth)
    assert abs(seen.overall.speed - speed) < 2 * np.nanmedian(seen.uncertainty)


def test_a_slow_faint_picture_is_not_taken_for_a_few_fast_dots():
    frames = movies.sliding(PHOTO, (8, 240, 320), (0.4, 0.3)).frames
    noisy = frames + np.random.default_rng(0).normal(0, 0.1, frames.shape)
    assert_near(estimate_velocity(noisy).overall, (0.4, 0.3))


def test_threads_change_nothing(monkeypatch):
    frames, runs = movies.disturbance("swirl", PHOTO[:200, :300], 19, (3, 1)).frames, []
    for threads in "13":
        monkeypatch.setenv("NATSTAT_THREADS", threads)
        runs.append(estimate_velocity(frames).velocity)
    np.testing.assert_array_equal(*runs)


def test_a_hot_pixel_does_not_matter():
    frames = filmed(movies.sliding(PHOTO, SHAPE, (3, 1)).frames).astype(np.uint16)
    frames[:, 70, 90] = 65535
    assert_near(estimate_velocity(frames).overall, (3, 1), degrees=1, share=0.03)


@pytest.mark.parametrize("period", [60, 66, 72])
def test_reverse_phi_of_a_coarse_grating_runs_backward(period):
    movie = movies.reverse_phi(movies.grating((3, 480, 640), (2.4, -6.6), period=period))
    found = estimate_velocity(filmed(movie.frames)).first_order.overall
    assert abs(found.direction - 110) < 5 and found.speed < period / 2


def test_a_patch_that_jumps_at_random_has_no_velocity():
    frames = movies.disturbance("noise", PHOTO[:240, :320], 8, (5, 0), rng=0).frames
    orders = [np.random.default_rng(seed).permutation(8) for seed in range(10)]
    aimless = [order for order in orders if abs(np.corrcoef(order, range(8))[0, 1]) < 0.7]
    assert len(aimless) > 6
    assert np.isnan([estimate_velocity(frames[order]).overall for order in aimless]).all()
