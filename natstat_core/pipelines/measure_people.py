"""The trials of Zhou, Acerbi and Ma (2020), as a table of counts."""

import numpy as np

from natstat_core._errors import InputError
from natstat_core._files import PathLike
from natstat_core.data.datasets import dataset_folder
from natstat_core.data.tables import Table

_BIN = 4  # px


def measure_collinearity(data_dir: PathLike) -> dict[str, Table]:
    """Count ``[person, eccentricity, size of the offset, collinear, said collinear]``."""
    files = sorted(dataset_folder(data_dir, "collinearity").glob("newsubjdataC_*.csv"))
    if not files:
        raise InputError(
            f"{data_dir} has no trials: run natstat fetch collinearity --data {data_dir}"
        )
    people = [np.loadtxt(file, delimiter=",", usecols=range(4)).astype(int) for file in files]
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
