"""Plain statements of what the fast kernels compute. The benchmarks time these too."""

import numpy as np
from scipy import fft, ndimage, signal
from scipy.spatial import cKDTree


def pair_counts(edges, keep=None, distance_edges=(3, 7, 14, 28, 50, 75, 105), bins=36):
    """Count ordered pairs (i, j), or only those for which ``keep(i, j)`` is true."""
    tree = cKDTree(np.column_stack([edges.x, edges.y]))
    i, j = tree.query_pairs(distance_edges[-1], output_type="ndarray").T
    dx, dy = edges.x[j] - edges.x[i], edges.y[j] - edges.y[i]
    ring = np.searchsorted(distance_edges, np.sqrt(dx * dx + dy * dy), side="right")
    bearing, width = np.degrees(np.arctan2(-dy, dx)), 180 / bins
    counts = np.zeros((len(distance_edges) + 1) * bins * 2 * bins, np.int64)
    for first, second in ((i, j), (j, i)):
        own, other = edges.direction[first], edges.direction[second]
        phi = np.floor((bearing - own + 90) / width + 0.5).astype(int) % bins
        turn = np.floor((other - own + 90) / width + 0.5).astype(int) % (2 * bins)
        cell = ((ring * bins + phi) * bins + turn % bins) * 2 + (turn < bins)
        counts += np.bincount(cell[keep(first, second)] if keep else cell, minlength=len(counts))
    return counts.reshape(-1, bins, bins, 2)[1:-1]


def share_moved(counts, expected):
    """The share of pairs that are in another bin."""
    return np.abs(counts - expected).sum() / 2 / expected.sum()


def motion_stages(display):
    """The motion model's equations, by direct convolution: ON, OFF, C[d] and S[d, h]."""

    def g(values, sigma):
        return ndimage.gaussian_filter1d(values, sigma, mode="nearest")

    def k(values, d, shift):
        t, x = np.ogrid[-24:25, -40:41]
        kernel = np.exp(-((x - d * t - shift) ** 2) / (2 * 2**2) - t**2 / (2 * 8**2))
        held = np.pad(values, [(24, 24), (0, 0)], mode="edge")
        return signal.convolve(held, kernel / kernel.sum(), mode="same")[24:-24]

    u = g(display, 1.5) - g(display, 3)
    on, off, signs = np.maximum(u, 0), np.maximum(-u, 0), (1, -1)
    e = {d: g(k(on + off, d, 0) ** 2, 8) for d in signs}
    c = {d: np.maximum(e[d] - e[-d], 0) for d in signs}
    a = {(d, h): (k(off, d, 2 * h) + k(on, d, -2 * h)) ** 2 for d in signs for h in signs}
    s = [[a[d, h] - a[-d, h] - a[d, -h] - 8 * g(c[-d], 10) for h in signs] for d in signs]
    return on, off, np.array([c[1], c[-1]]), np.maximum(s, 0)


def gabor_amplitude(movie, fps, x, y, direction, spatial_frequency, temporal_frequency, sigma):
    """One filter of the energy pyramid, as a whole Gabor patch."""
    (_, rows, columns), span, angle = movie.shape, int(fps * 2 / 3), np.radians(direction)
    dx, dy = np.linspace(0, columns / rows, columns) - x, np.linspace(0, 1, rows)[:, None] - y
    cycles = spatial_frequency * (dy * np.sin(angle) - dx * np.cos(angle))
    patch = np.exp(-(dx**2 + dy**2) / (2 * sigma**2) + 2j * np.pi * cycles)
    t = np.arange(span) / span - 0.5
    taps = np.exp(-(t**2) / (2 * 0.3**2) + 2j * np.pi * temporal_frequency * span / fps * t)
    return np.abs(signal.convolve((movie * patch).sum(axis=(1, 2)), taps, mode="same"))


def disparity(left, right, disparity_range, sigma):
    """The peak of the windowed, normalised correlation, refined by a parabola."""
    radius = int(3 * sigma + 0.5)

    def blur(padded):
        return ndimage.gaussian_filter(padded, sigma, radius=radius)[radius:-radius, radius:-radius]

    views = [np.pad(np.float32(v) - np.float32(0.5), radius, "symmetric") for v in (left, right)]
    means = [blur(view) for view in views]
    spread = np.sqrt(abs(blur(views[1] ** 2) - means[1] ** 2)) + 1e-9
    offsets = range(disparity_range[0], disparity_range[1] + 1)
    scores = np.full((len(offsets) + 2, *left.shape), -np.inf, np.float32)
    for score, d in zip(scores[1:], offsets, strict=False):
        other, mean, scale = (np.roll(a, d, axis=1) for a in (views[1], means[1], spread))
        seen = slice(max(d, 0), left.shape[1] + min(d, 0))
        score[:, seen] = ((blur(views[0] * other) - means[0] * mean) / scale)[:, seen]
    best = scores[1:-1].argmax(axis=0)[None]
    before, peak, after = (np.take_along_axis(scores, best + k, 0)[0] for k in range(3))
    with np.errstate(invalid="ignore", divide="ignore"):
        shift = (before - after) / (2 * (before - 2 * peak + after))
    return offsets[0] + best[0] + np.where(np.isfinite(shift), shift, 0)


def texture_cue(image, sigma):
    """The major axis of each patch's amplitude spectrum, by a transform of each."""
    radius = int(3 * sigma + 0.5)
    size = 2 * radius + 1
    bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    window = np.float32(np.outer(bell, bell) / bell.sum() ** 2)
    f = np.fft.rfftfreq(size) - 1j * np.fft.fftfreq(size)[:, None]
    weights = np.complex64(f**2 * (abs(f) <= 0.5) * np.where(f.real > 0, 2, 1))
    padded = np.pad(np.float32(image), radius, "symmetric")
    moments = []
    for patches in np.lib.stride_tricks.sliding_window_view(padded, (size, size)):
        mean = np.tensordot(patches, window)[:, None, None]
        moments.append(np.tensordot(abs(fft.rfft2((patches - mean) * window)), weights))
    return np.degrees(np.angle(moments)) / 2 % 180
