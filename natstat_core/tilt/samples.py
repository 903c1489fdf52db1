"""From scenes with ground truth to cubes, and to estimates that are held out by place."""

from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from natstat_core._support import Floats, InputError, Ints, Origin, Seed, map_threads
from natstat_core.tilt import analysis, experiment, truth
from natstat_core.tilt.cues import Cues, measure_cues, receding_direction
from natstat_core.tilt.observer import TiltObserver, cube_sums
from natstat_core.tilt.scene import Scene
from natstat_core.tilt.settings import TiltSettings
from natstat_core.tilt.stereo import find_disparity_range

_STRIDE = 8  # px between samples, at the least
_SCALE_FOLDS = 5
_LEARNING_FOLDS, _LEARNING_DRAWS = 4, 3


@dataclass(frozen=True, eq=False, repr=False)
class CubeFolds:
    """The cube's ``sums`` by fold of places, and ``samples`` with their ``scene`` and ``fold``.

    ``scenes`` has each one's ``name``, ``place`` and ``fold``.
    """

    scenes: pd.DataFrame
    sums: Floats
    samples: pd.DataFrame
    settings: TiltSettings
    _fitted: dict[int | None, TiltObserver] = field(default_factory=dict, init=False)

    def observer(self, without: int | None = None) -> TiltObserver:
        """Fit an observer, and choose its smoothing, on every fold but one."""
        if without not in self._fitted:
            folds = [sums for fold, sums in enumerate(self.sums) if fold != without]
            self._fitted[without] = TiltObserver.fit(folds, self.settings.cue_sigma)
        return self._fitted[without]

    def fold_of(self, place: str) -> int | None:
        """Return the fold that holds a place, or ``None`` if no scene shows it."""
        return dict(self.scenes[["place", "fold"]].to_numpy()).get(place)

    def origin(self, data: str, without: str | None = None) -> Origin:
        """Return what a table of these scenes records of itself, perhaps ``without`` a place."""
        names = self.scenes["name"][self.scenes["place"] != without].tolist()
        return Origin(f"{data}, less {without}" if without else data, names, asdict(self.settings))

    def held_out(self) -> pd.DataFrame:
        """Return the samples, each with the estimates of an observer that never saw its fold."""

        def score(fold: int) -> pd.DataFrame:
            chosen = self.samples[self.samples["fold"] == fold]
            return experiment.with_estimates(chosen, self.observer(without=fold))

        return pd.concat(map_threads(score, range(len(self.sums)))).sort_index()


def scene_cues(scene: Scene, sigma: float) -> Cues:
    """Measure the cues from the pictures and the camera, and nothing of the ground truth."""
    try:
        disparities = find_disparity_range(scene.left, scene.right)
    except InputError as error:
        raise InputError(f"the views of {scene.name} do not match: rectify them") from error
    return measure_cues(scene.left, scene.right, disparities, sigma, scene.camera)


def fitted_tilts(scene: Scene, surface: truth.Orientation, settings: TiltSettings) -> Floats:
    """Return the tilts that a cube is fitted on: those that are slanted, and seen by both eyes."""
    return np.where(scene.visible & (surface.slant > settings.fitted_slant), surface.tilt, np.nan)


def measure_scene(
    scene: Scene,
    settings: TiltSettings,
    as_stimuli: bool = False,
    max_samples: float = np.inf,
    stride: int = _STRIDE,
) -> tuple[Floats, pd.DataFrame]:
    """Return a scene's cube sums, and the points of a coarse grid whose tilt is known.

    With ``as_stimuli``, the points also have all that the experiment chooses its stimuli by. They
    are at least ``stride`` pixels apart.
    """
    cues = scene_cues(scene, settings.cue_sigma)
    surface = truth.ground_truth(scene, settings.truth_sigma)
    maps = {**vars(surface), "visible": scene.visible}
    maps |= {"luminance_cue": cues.luminance, "texture_cue": cues.texture}
    maps[experiment.sign_column(1)] = cues.disparity
    if as_stimuli:
        camera, degree = scene.camera, scene.camera.pixels_per_degree
        maps["distance"] = scene.range
        maps["contrast"] = truth.rms_contrast(scene.luminance, degree)
        maps["tilt_variance"] = truth.tilt_variance(surface.tilt, degree)
        for aperture, scale in experiment.SIGN_SCALES.items():
            sigma = scale * settings.cue_sigma
            maps[experiment.sign_column(aperture)] = receding_direction(cues.offsets, sigma, camera)
        maps["depth_cue"] = receding_direction(cues.offsets, settings.cue_sigma) % 180
        maps["eccentricity"] = np.degrees(np.arctan(np.hypot(*camera.rays(scene.left.shape))))
    stride = max(stride, int(np.sqrt(scene.left.size / max_samples)) + 1)
    y, x = stride * np.array(np.nonzero(~np.isnan(surface.tilt[::stride, ::stride])))
    points = pd.DataFrame({"x": x, "y": y, **{name: values[y, x] for name, values in maps.items()}})
    if as_stimuli:
        noise = truth.view_noise(scene)
        points = points.assign(pixels_per_degree=degree, baseline=camera.baseline, noise=noise)
    return cube_sums(cues.angles, fitted_tilts(scene, surface, settings)), points


def at_scales(
    scene: Scene, settings: TiltSettings, truth_sigmas: Floats, cue_sigmas: Floats
) -> tuple[Floats, Floats]:
    """Return ``tilts[truth scale, sample]`` and ``cues[cue scale, cue, sample]``.

    Every other row and column is enough here, since neighbours are much alike.
    """
    surfaces = (truth.ground_truth(scene, min(sigma, 32)) for sigma in truth_sigmas)
    tilts = np.array([fitted_tilts(scene, surface, settings)[::2, ::2] for surface in surfaces])
    used = ~np.isnan(tilts).all(axis=0)
    cues = (scene_cues(scene, sigma).angles for sigma in cue_sigmas)
    return tilts[:, used], np.array([[cue[::2, ::2][used] for cue in three] for three in cues])


def held_out_tally(tilt: Floats, cues: Floats, place: Ints) -> analysis.Tally:
    """Tally each numbered place's samples, by a cube that was fitted on other places."""
    folds = [place % _SCALE_FOLDS == fold for fold in np.unique(place % _SCALE_FOLDS)]
    sums, estimate = [cube_sums(cues[:, fold], tilt[fold]) for fold in folds], np.empty_like(tilt)
    for index, fold in enumerate(folds):
        observer = TiltObserver.fit(sums[:index] + sums[index + 1 :])
        estimate[fold] = observer.look_up(*cues[:, fold]).tilt
    return analysis.tally(tilt, estimate, place)


def learning_curve(folds: CubeFolds, rng: Seed = None) -> tuple[Ints, Floats]:
    """Return numbers of training places, and ``costs[place, number]``: the mean of 1 − cos 2ε.

    Each place is scored, on its slanted samples, by cubes of a few random draws of other places.
    """
    rng, places = np.random.default_rng(rng), np.arange(len(folds.sums))
    rows = folds.samples[folds.samples["slant"] > folds.settings.fitted_slant]
    groups = [places[k::_LEARNING_FOLDS] for k in range(min(_LEARNING_FOLDS, len(places)))]
    most = len(places) - len(groups[0])
    sizes = np.unique(np.minimum(2 ** np.arange(most.bit_length() + 1), most))
    costs = np.zeros((len(places), len(sizes)))
    for tested in groups:
        own, others = rows[rows["fold"].isin(tested)], np.setdiff1d(places, tested)
        for index, size in enumerate(sizes):
            for _ in range(_LEARNING_DRAWS):
                observer = TiltObserver.fit(list(folds.sums[rng.permutation(others)[:size]]))
                cost = analysis.cost(own["tilt"], experiment.with_estimates(own, observer)["model"])
                means = pd.Series(cost).groupby(own["fold"].to_numpy()).mean()
                costs[means.index, index] += means / _LEARNING_DRAWS
    return sizes, costs
