"""Tables as PsychoPy, Pavlovia and jsPsych write them: their names, other rows, keys and copies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from natstat_core._support import Bools, Floats, InputError, PathLike
from natstat_core.data.text_tables import (
    MissingColumns,
    TextTable,
    read_text_table,
    tidy_name,
    to_number,
)

Names = Mapping[str, str | Sequence[str]]
"""For each of our names, the table's own: one or several."""

_OBSERVER = ("observer", "participant", "participant_id", "subject", "subject_id")
_FROM_SOFTWARE = frozenset({"expname", "psychopyversion", "framerate", "trial_index"})
# Besides the trials themselves, these tell one sitting from another.
_SITTING = ("rt", "date", "session", "run", "phase", "block", "time_elapsed")
_TOO_MANY_FOR_CHANCE = 10


def listed(names: Names | None) -> dict[str, list[str]]:
    """Return each of our names with a list, and leave out those with none."""
    return {k: [v] if isinstance(v, str) else list(v) for k, v in (names or {}).items() if v}


def read_lab_table(
    path: PathLike, headers: Sequence[Sequence[str]], columns: Names | None
) -> TextTable:
    """Read a table with any of the ``headers``, under our names for its ``columns``."""
    ours = {tidy_name(theirs): name for name, own in listed(columns).items() for theirs in own}

    def rename(names: list[str]) -> list[str]:
        given = {ours[name] for name in names if name in ours}
        names = [ours.get(name, f"own_{name}" if name in given else name) for name in names]
        person = next((name for name in _OBSERVER if name in names), None)
        return ["observer" if name == person else name for name in names]

    try:
        return read_text_table(path, headers[0], alternatives=headers[1:], rename=rename)
    except MissingColumns as error:
        asked = f" (looked for {', '.join(ours)} too)" if ours else ""
        raise InputError(f"{error}, or name yours with --column NAME YOURS{asked}") from error


def trial_rows(table: TextTable, conditions: Sequence[str]) -> TextTable:
    """Drop the rows of instructions, fixation and the like, which have no condition."""
    is_other = np.logical_and.reduce([table.is_unknown(name) for name in conditions])
    if not is_other.any():
        return table
    if not _is_from_software(table):
        # In a typed table, an answer with no condition is a slip, and is reported as one.
        codes, words = table.words("response")
        is_other &= np.isnan([to_number(word) for word in words])[codes]
    return TextTable(table.path, table.cells[~is_other], table.header_rows)


def parts_of(table: TextTable) -> np.ndarray:
    """Number the files that were joined into a table from 1, for each of its rows."""
    return np.searchsorted(table.header_rows, table.cells.index)


def is_nameless(table: TextTable) -> bool:
    """jsPsych records no name unless it is told to, and PsychoPy's may be left empty."""
    return "observer" not in table.cells or not np.asarray(table.cells["observer"]).any()


def observers(table: TextTable) -> np.ndarray:
    """Return each row's observer. A program's file that names none is one person's, by its name."""
    if is_nameless(table) and _is_from_software(table):
        numbers = parts_of(table) if len(table.header_rows) > 1 else [""] * len(table.cells)
        stem = Path(table.path).stem.encode(errors="replace").decode()
        return np.array([f"{stem} {n}".strip() for n in numbers], object)
    if "observer" not in table.cells:
        raise InputError(
            f"{table.path} has no column named observer: add it, or give --column observer YOURS"
        )
    return table.names("observer")


def answers(
    table: TextTable, names: Sequence[str], words: Mapping[str, float], keys: Names | None
) -> Floats:
    """Return each response as 0 or 1, for the first or the second of two ``names``, or NaN.

    ``words`` say their meaning themselves, and any other key must be among the ``keys``. If those
    give one answer's and the table has just one other, that one is the other answer.
    """
    if _is_from_software(table):  # jsPsych writes the space bar as itself.
        table = TextTable(table.path, table.cells.replace({"response": {" ": "space"}}))
    given = listed(keys)
    meanings = {
        k.lower().strip() or "space": n for n, name in enumerate(names) for k in given.get(name, [])
    }
    found = {word for word in table.words("response")[1] if word}
    options = " and ".join(f"--{name} KEY" for name in names)
    cure = f"say which key is which answer, with {options}"
    # Such keys leave a table of 1 and 0 as it is, so that both can be read together.
    is_other_kind = found.isdisjoint(meanings) and all(np.isnan(to_number(k)) for k in meanings)
    if is_other_kind and (not meanings or found <= words.keys()):
        if "trial_type" in table.cells and "0" in found:
            buttons = table.cells["trial_type"].str.contains("button").to_numpy()
            if buttons.any():
                raise table.fault("response", buttons, f"that is a button's number, so {cure}")
        return table.choices("response", words, cure, optional=True)
    others = found - meanings.keys()
    if len(set(meanings.values())) == len(others) == 1 and len(found) > 1:
        meanings[others.pop()] = 1 - max(meanings.values())
    return table.choices("response", meanings, cure, optional=True)


def copies(
    trials: pd.DataFrame, columns: Sequence[str], parts: np.ndarray, who: np.ndarray
) -> Bools:
    """Mark the trials of a file or a part of one that another holds too, in the same order.

    A copy, the same file in another format and an earlier save are all found so.
    """
    is_copy = np.zeros(len(trials), bool)
    if (parts == parts[:1]).all():
        return is_copy
    telling = trials[[*columns, *(name for name in _SITTING if name in trials)]]
    # Rounded, since a spreadsheet saves fewer digits than it was given.
    hashes = pd.util.hash_pandas_object(telling.round(3), index=False).to_numpy()
    kept: dict[str, list[bytes]] = defaultdict(list)
    groups = pd.Series(hashes).groupby([who, parts, trials["observer"].to_numpy()], sort=False)
    for rows in sorted(groups.indices.values(), key=len, reverse=True):
        ours, earlier = hashes[rows].tobytes(), kept[who[rows[0]]]
        is_long = len(rows) >= _TOO_MANY_FOR_CHANCE
        if any(ours in theirs if is_long else ours == theirs for theirs in earlier):
            is_copy[rows] = True
        else:
            earlier.append(ours)
    return is_copy


def _is_from_software(table: TextTable) -> bool:
    return "trial_type" in table.cells or not _FROM_SOFTWARE.isdisjoint(table.cells.columns)
