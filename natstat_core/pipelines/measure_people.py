"""The trials of Zhou, Acerbi and Ma (2020), as a table of counts."""

from pathlib import Path

import numpy as np

from natstat_core._checks import Ints
from natstat_core._errors import InputError
from natstat_core._files import PathLike, check_file_size
from natstat_core.data.datasets import dataset_folder
from natstat_core.data.tables import Table

_BIN = 4  # px
_MAX_BYTES, _MAX_PLACE = 10_000_000, 2000


def measure_collinearity(data_dir: PathLike) -> dict[str, Table]:
    """Count ``[person, eccentricity, size of the offset, collinear, said collinear]``."""
    files = sorted(dataset_folder(data_dir, "collinearity").glob("newsubjdataC_*.csv"))
    if not files:
        raise InputError(
            f"{data_dir} has no trials: run natstat fetch collinearity --data {data_dir}"
        )
    people = [_read_trials(file) for file in files]
    person = np.repeat(np.arange(len(people)), [len(trials) for trials in people])
    eccentricity, offset, truth, answer = np.concatenate(people).T
    levels, level = np.unique(eccentricity, return_inverse=True)
    size = -(-np.abs(offset) // _BIN)  # the first bin is no offset at all
    counts = np.zeros((len(people), len(levels), size.max() + 1, 2, 2), np.int32)
    np.add.at(counts, (person, level, size, truth, answer), 1)
    arrays = {
        "counts": counts,
        "eccentricity": levels,
        "offset": np.maximum(_BIN * np.arange(size.max() + 1) - (_BIN - 1) / 2, 0),
        "spread": np.array(np.sqrt(np.mean(offset[truth == 0] ** 2.0))),
    }
    data = f"{len(person):,} trials by {len(people)} people, from Zhou, Acerbi and Ma (2020)"
    return {"collinearity": Table("collinearity counts", arrays, data, [f.name for f in files], {})}


def _read_trials(file: Path) -> Ints:
    """Return rows of eccentricity, offset, truth and answer."""
    cure = "run natstat fetch collinearity again"
    check_file_size(file, _MAX_BYTES, cure)
    try:
        trials = np.loadtxt(file, delimiter=",", usecols=range(4), ndmin=2)
        if not ((np.abs(trials) <= _MAX_PLACE).all() and np.isin(trials[:, 2:], (0, 1)).all()):
            raise ValueError("a value is out of range")
    except ValueError as error:
        raise InputError(f"{file} is truncated or not a table of trials: {cure}") from error
    return trials.astype(int)
