"""The tilt experiment from end to end: stimuli, matched planes, and someone's answers."""

from collections.abc import Sequence

import pandas as pd

from natstat_core import data
from natstat_core._files import PathLike
from natstat_core.reports.tilt_study import TiltStudy
from natstat_core.tilt import experiment


def run_experiment(
    constraints: experiment.Constraints,
    per_bin: int,
    planes_per_bin: int,
    *,
    responses_file: PathLike | None,
    noises: Sequence[float],
    tables_dir: PathLike | None,
    n_resamples: int,
    seed: int,
) -> tuple[TiltStudy, pd.DataFrame]:
    """Return the study, and the planes with the model's estimates.

    Without a file of responses, a simulated observer answers for each of the ``noises``.
    """
    pool = constraints.select(data.tilt_samples(data.measured_table("tilt-samples", tables_dir)))
    stimuli = experiment.draw_stimuli(pool, per_bin, rng=seed)
    observer = data.tilt_observer(data.measured_table("tilt-cube", tables_dir))
    planes = experiment.matched_planes(stimuli, planes_per_bin, rng=seed)
    planes = experiment.observe_planes(planes, observer)
    if responses_file is None:
        responses = experiment.simulated_responses(stimuli, planes, noises, rng=seed)
    else:
        responses = data.read_tilt_responses(responses_file)
    return TiltStudy(responses, pool, stimuli, n_resamples, seed), planes
