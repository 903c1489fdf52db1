"""Tables of text, as spreadsheets save them and people type them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from natstat_core._support import Bools, Floats, InputError, Ints, PathLike, replacing
from natstat_core._support.errors import left_out
from natstat_core.data.table_text import read_sheets, with_quotes_mended

MAX_COLUMNS = 5_000
MAX_CELLS = 250_000_000  # A short row is filled up, so a small file can have many.
_LINES_ABOVE_HEADER = 50
_HEADER_LENGTH = 130_000  # just under what the csv module takes
_DELIMITERS = ",;\t|"
_UNKNOWN = {
    "",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "none",
    "null",
    "undefined",
    "-",
    "--",
    "–",
    ".",
}
_ONE_IN_A_LIST = re.compile(r"""\[['"]?([^,]*?)['"]?\]""")  # as PsychoPy stores keys and times
_SPACE_IN_A_NUMBER = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_UNIT = re.compile(r"[(\[]?(°|deg|degrees?|px|pixels?|ms|s|m|-)?[)\]]?", re.IGNORECASE)
_SUMMING = frozenset({"total", "sum", "mean", "average", "median"})
_USUAL_UNIT = re.compile(r"\s*[(\[](°|deg|degrees|px|pixels)[)\]]$")
# With the words that spreadsheets use in German, French, Spanish, Italian, Portuguese and Dutch.
_YES = "yes y true same wahr vrai verdadero vero verdadeiro waar"
_NO = "no n false different opposite falsch faux falso onwaar"
YES_AND_NO = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_INITIALS = {"t": 1.0, "f": 0.0, "s": 1.0, "d": 0.0}

Rename = Callable[[list[str]], list[str]]


class MissingColumns(InputError):
    """A table lacks columns that it needs."""


@dataclass(frozen=True, eq=False)
class TextTable:
    """A table as text.

    Attributes
    ----------
    cells
        Under tidied names, and indexed by their row in the file. A repeated or an empty name is
        followed by a space and a count. ``attrs["headers"]`` has each name as it was typed, and
        :func:`write_csv` puts that back.
    header_rows
        More than one, where files were joined end to end.
    """

    path: PathLike
    cells: pd.DataFrame
    header_rows: Sequence[int] = (1,)

    def names(self, name: str) -> np.ndarray:
        """Return a full column of names, each as it was first spelled, in any case or spacing."""
        codes, distinct = self.distinct(name)
        typed = [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in distinct]
        column = np.array(as_first_spelled(typed), object)[codes]
        if "" in typed:
            raise self.fault(name, column == "", "fill it in")
        return np.asarray(column)

    def numbers(self, name: str, low: float, high: float, optional: bool = False) -> Floats:
        """Return a column of numbers from ``low`` to ``high``, with a decimal point or comma."""
        mark = self._thousands_mark(name) if high >= 1000 else ""
        return self.converted(
            name,
            (lambda cell: to_number(cell.replace(mark, ""))) if mark else to_number,
            f"give a number from {low:g} to {high:g}",
            optional,
            lambda values: (values >= low) & (values <= high),
        )

    def _thousands_mark(self, name: str) -> str:
        """Return the mark that groups a column's digits, as the table's other numbers show it."""
        column, shown = self._column(name), self._with_commas
        for mark, other in ((",", "."), (".", ",")) if len(shown) else ():
            marked = column.str.contains(mark, regex=False).to_numpy()
            grouped = rf"\s*[-−]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{other}]\d+)?\s*"
            if not (marked.any() and column[marked].str.fullmatch(grouped).all()):
                continue
            if shown.str.contains(rf"[{mark}]\d{{3}}[.,]").any():  # as 2,400.5 has
                return mark
            if mark == "." or shown.str.fullmatch(grouped).all():
                raise self.fault(name, marked, "that could be thousands: save it without grouping")
        return ""

    @cached_property
    def _with_commas(self) -> "pd.Series[str]":
        columns = (self.cells[name] for name in self.cells.columns)
        found: pd.Series[str] = pd.concat(c[c.str.contains(",", regex=False)] for c in columns)
        return found[found.str.fullmatch(r"\s*[-−]?[\d.,]+\s*")]

    def flags(self, name: str, optional: bool = False) -> Floats:
        """Return a column of yes and no as 1 and 0."""
        cure = "give 1 or 0, yes or no, or true or false"
        return self.choices(name, YES_AND_NO | _INITIALS | {"1": 1, "0": 0}, cure, optional)

    def choices(
        self, name: str, meanings: Mapping[str, float], cure: str, optional: bool = False
    ) -> Floats:
        """Return the number that each cell means. ``meanings`` has words in lower case."""
        return self.converted(
            name,
            lambda c: meanings.get(c, meanings.get(f"{to_number(c):g}", np.nan)),
            cure,
            optional,
        )

    def converted(
        self,
        name: str,
        convert: Callable[[str], float],
        cure: str,
        optional: bool = False,
        is_valid: Callable[[Floats], np.ndarray] = np.isfinite,
    ) -> Floats:
        """Convert each distinct cell once. In an ``optional`` column, an unknown one is NaN."""
        codes, words = self.words(name)
        values = np.array([convert(word) for word in words], float)
        allowed = is_valid(values)
        if optional:
            allowed |= np.array([not word for word in words], bool)
        if not allowed.all():
            raise self.fault(name, ~allowed[codes], cure)
        return np.asarray(values[codes])

    def words(self, name: str) -> tuple[Ints, list[str]]:
        """Return each row's place in a list of cells: lower case, and empty for any "unknown"."""
        codes, distinct = self.distinct(name)
        return codes, [_word(cell) for cell in distinct]

    def distinct(self, name: str) -> tuple[Ints, list[str]]:
        """Return each row's place in a list of a column's different cells, as they were typed."""
        if name not in self._distinct:
            codes, cells = pd.factorize(np.asarray(self._column(name)))
            self._distinct[name] = codes, cells.tolist()
        return self._distinct[name]

    @cached_property
    def _distinct(self) -> dict[str, tuple[Ints, list[str]]]:
        return {}

    def is_unknown(self, name: str) -> Bools:
        """Return whether each cell is empty, or has some program's mark for a missing value."""
        codes, words = self.words(name)
        return np.array([not word for word in words], bool)[codes]

    def fault(self, name: str, bad: np.ndarray, cure: str) -> InputError:
        """Return the error for the first ``bad`` cell of a column."""
        place = int(bad.argmax())
        found = self._column(name).iloc[place].strip()[:40]
        what = f"holds {found!r}" if found else "is empty"
        return InputError(
            f"{self.path}, row {self.cells.index[place]}, column {name} {what}: {cure}"
        )

    def _column(self, name: str) -> "pd.Series[str]":
        """Columns of one name are one column, as long as they never disagree."""
        column = self.cells[name]
        for twin in (self.cells[key] for key in self.cells.columns if key.startswith(f"{name} ")):
            ours, theirs = column.map(_word), twin.map(_word)
            for row in column.index[(ours != theirs) & (ours != "") & (theirs != "")][:1]:
                raise InputError(
                    f"{self.path} has two columns named {name}, which differ in row {row}: "
                    "rename one"
                )
            column = column.where(ours != "", twin)
        return column


class _Header(NamedTuple):
    """Where in the text it starts and ends, its cells as typed, and the names that we give them."""

    start: int
    end: int
    delimiter: str
    typed: list[str]
    names: list[str]


def read_text_table(
    path: PathLike,
    required: Sequence[str],
    max_rows: int = MAX_CELLS,
    alternatives: Sequence[Sequence[str]] = (),
    rename: Rename = list,
) -> TextTable:
    """Read the table whose header is the first line that names the ``required`` columns.

    Any of the ``alternatives`` will do as well, and ``rename`` sees the tidied names first.
    """
    text, headers = _find_table(read_sheets(path), [required, *alternatives], rename, path)
    if (width := len({name for header in headers for name in header.names})) > MAX_COLUMNS:
        raise InputError(f"{path} is past the limit of {MAX_COLUMNS:,} columns: remove some")
    if text.count("\n", headers[0].end) > (limit := min(max_rows, MAX_CELLS // width)):
        raise InputError(f"{path} is past the limit of {limit:,} rows of {width} columns: split it")
    _check_whole(text, headers[-1], path)
    parts, rows = [], [text.count("\n", 0, headers[0].start) + 1]
    for header, end in zip(headers, [*(h.start for h in headers[1:]), len(text)], strict=True):
        parts.append(_read_rows(text[header.end : end], header, rows[-1], path))
        rows.append(rows[-1] + len(parts[-1]) + 1)
    cells = parts[0] if len(parts) == 1 else pd.concat(parts).fillna("")
    spare = [name for name in cells.columns if name[0] == " " and (cells[name] == "").all()]
    blank = cells
    for name in cells:
        blank = blank[blank[name].isin([c for c in blank[name].unique().tolist() if not c.strip()])]
    cells = cells.drop(columns=spare)
    cells = _without_margins(cells.drop(index=blank.index) if len(blank) else cells, path)
    cells.attrs["headers"] = {
        k: v for h in headers[::-1] for k, v in zip(h.names, h.typed, strict=True)
    }
    return TextTable(path, cells, rows[:-1])


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write a table whole or not at all. Text that a spreadsheet would run gets a leading ``'``."""

    def inert(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip()[:1] in tuple("=+-@")
        return f"'{cell}" if is_formula and np.isnan(to_number(str(cell))) else cell

    safe = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        codes, distinct = pd.factorize(table[name], use_na_sentinel=False)
        safe[name] = np.array([inert(cell) for cell in distinct.tolist()], object)[codes]
    header = [str(inert(table.attrs.get("headers", {}).get(name, name))) for name in table]
    with replacing(path, _begins_with(path, header)) as draft:
        safe.to_csv(draft, header=header, index=False, compression=None)


def _begins_with(path: PathLike, header: list[str]) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open(encoding="utf-8", errors="replace") as file:
        return next(csv.reader([file.readline(_HEADER_LENGTH)])) == header


def _without_margins(cells: pd.DataFrame, path: PathLike) -> pd.DataFrame:
    """Drop a row of units under the header, and rows such as "Mean" under the table."""
    if len(cells) < 2:
        return cells
    labels = cells.iloc[:, 0]
    margins = [
        row
        for row, label in labels.tail(len(_SUMMING)).items()
        if tidy_name(label).rstrip(":") in _SUMMING and (labels == label).sum() == 1
    ]
    if all(_UNIT.fullmatch(cell.strip()) for cell in cells.iloc[0]):
        margins.insert(0, cells.index[0])
    left_out("as units or totals", [f"row {row} of {path}" for row in margins])
    return cells.drop(index=margins) if margins else cells


def _find_table(
    sheets: Mapping[str, str], options: Sequence[Sequence[str]], rename: Rename, path: PathLike
) -> tuple[str, list[_Header]]:
    """Return the text of the one sheet that has the table, and each of its headers."""
    found: dict[str, tuple[_Header, Sequence[str]]] = {}
    nearest = [(1.0, list(options[0]))]
    for sheet, text in sheets.items():
        for line in islice(re.finditer("(?m)^", text), _LINES_ABOVE_HEADER + 1):
            for header in _headers_at(text, line.start(), rename):
                for required in options:
                    missing = [name for name in required if name not in header.names]
                    nearest.append((len(missing) / len(required), missing))
                    if not missing:
                        found.setdefault(sheet, (header, required))
            if sheet in found:
                break
    if not found:
        lacking = " or ".join(min(nearest, key=lambda pair: pair[0])[1])
        raise MissingColumns(f"{path} has no column named {lacking}: add the header")
    if len(found) > 1:
        raise InputError(f"{path} has a table in each of {', '.join(found)}: save them one a file")
    ((sheet, (first, required)),) = found.items()
    text = sheets[sheet]
    others = [f"{name} of {path}" for name in sheets if name != sheet and sheets[name]]
    left_out("as sheets without the table's header", others)
    if text[first.end - 1] != "\n":
        raise InputError(
            f"{path} is truncated in its header, or that is past the limit of "
            f"{_HEADER_LENGTH:,} characters: copy it again, or remove columns"
        )
    return text, [first, *_later_headers(text, first, required, rename)]


def _headers_at(text: str, start: int, rename: Rename) -> list[_Header]:
    """Read a line as a header, with each delimiter."""
    headers, stream = [], io.StringIO(text[start : start + _HEADER_LENGTH])
    for delimiter in _DELIMITERS:
        stream.seek(0)
        typed = next(csv.reader(stream, delimiter=delimiter, skipinitialspace=True), [])
        names, seen = [], Counter({"": 1})
        for name in rename([tidy_name(cell) for cell in typed]):
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
        headers.append(_Header(start, start + stream.tell(), delimiter, typed, names))
    return headers


def _later_headers(
    text: str, first: _Header, required: Sequence[str], rename: Rename
) -> list[_Header]:
    """Where files were joined end to end, each may have other columns, in another order."""
    # A first word of each, which outlasts another spelling of the name.
    words = [
        re.split(r"[\W_]+", first.typed[first.names.index(n)].strip("# "))[0] for n in required
    ]
    rare = min(words, key=lambda word: text.count(word))
    starts = {
        text.rfind("\n", 0, match.start()) + 1
        for spelling in {rare, rare.lower(), rare.title(), rare.upper()}
        for match in re.compile(f"{re.escape(spelling)}.*").finditer(text, first.end)
    }
    headers = []
    for start in sorted(starts):
        line = text[start : text.find("\n", start) + 1 or None].lower()
        if all(word.lower() in line for word in words):
            found = _headers_at(line, 0, rename)
            if any(set(required) <= set(header.names) for header in found):
                found = _headers_at(text, start, rename)
                headers += [header for header in found if set(required) <= set(header.names)][:1]
    return headers


def _check_whole(text: str, header: _Header, path: PathLike) -> None:
    """Refuse the marks of a copy that broke off: zero bytes, or a short row with no line end."""
    *before, last = text[max(header.end, len(text) - 2 * _HEADER_LENGTH) :].split("\n")
    mark = header.delimiter
    # A typist may leave out the last cells of every row.
    usual = min([_last_named(header), *(line.count(mark) for line in before[-1:])])
    ends_a_quoted_cell = last.count('"') % 2
    if "\0" in text:
        row = 1 + text.count("\n", 0, text.index("\0"))
        raise InputError(f"{path} is damaged, with zero bytes in row {row}: copy it again")
    if last.strip(f" {mark}") and last.count(mark) < usual and not ends_a_quoted_cell:
        row = 1 + text.count("\n")
        raise InputError(f"{path} is truncated in row {row}: copy it again, or complete that row")


def _last_named(header: _Header) -> int:
    return max(place for place, name in enumerate(header.names) if name[0] != " ")


def _read_rows(typed: str, header: _Header, header_row: int, path: PathLike) -> pd.DataFrame:
    mark, width = header.delimiter, len(header.names)
    text = with_quotes_mended(typed, mark)

    def misfit(row: int) -> InputError:
        return InputError(
            f"{path}, row {header_row + row} does not fit the header: "
            "check its quotes, and that no decimal comma splits a number"
        )

    # A mended quote is trusted only if it leaves every row whole.
    if text != typed and (row := _first_misfit(text, mark, _last_named(header) + 1, width + 1)):
        raise misfit(row)
    try:
        # A made-up first row sets the width, with a spare column for a trailing delimiter.
        rows = pd.read_csv(
            io.BytesIO(f"{mark * width}x\n{text}".encode()),
            sep=mark,
            header=None,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).iloc[1:]
    except pd.errors.ParserError as error:
        raise misfit(_first_misfit(text, mark, 0, width + 1)) from error
    for row in rows.index[np.asarray(rows[width]) != ""][:1]:
        raise misfit(row)
    if len(rows) < text.count("\n") + (text[-1:] not in ("\n", "")):
        # Two stray quotes, such as ditto marks, would make one cell of the rows between them.
        for place in range(width):
            spanning = rows[place][rows[place].str.contains("\n")]
            for row, cell in zip(spanning.index, spanning, strict=True):
                lines = f"{mark * place}{cell}{mark * (width - 1 - place)}".split("\n")
                if re.search(r"\d", cell) and all(s.count(mark) >= width - 1 for s in lines if s):
                    raise misfit(row)
    return rows.iloc[:, :-1].set_axis(header.names, axis=1).set_axis(rows.index + header_row)


def _first_misfit(text: str, delimiter: str, fewest: int, most: int) -> int:
    """Count up to the first row that has too few or too many cells, or a quote left open."""
    row = 1
    with suppress(csv.Error):
        for cells in csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
        ):
            if cells and not fewest <= len(cells) <= most:
                return row
            row += 1
        return 0
    return row


def tidy_name(name: str) -> str:
    """Return a column's name as the tables know it: in lower case, with underscores."""
    bare = _USUAL_UNIT.sub("", name.strip().lstrip("# ").lower())
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFC", bare))


def to_number(cell: str) -> float:
    """Return what a cell says, with a decimal point or comma, or NaN."""
    try:
        return float(cell.replace(",", ".").replace("−", "-").removesuffix("°"))
    except ValueError:
        plain = _SPACE_IN_A_NUMBER.sub("", unicodedata.normalize("NFKC", cell))
        return np.nan if plain == cell else to_number(plain)


def as_first_spelled(names: Sequence[str]) -> list[str]:
    """Give one spelling to names that differ only in letter case, Unicode form or a last stop."""
    keys = [unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in names]
    first = dict(zip(keys[::-1], names[::-1], strict=True))
    return [first[key] for key in keys]


def _word(cell: str) -> str:
    word = cell.strip().lower()
    if word[:1] == "[" and (listed := _ONE_IN_A_LIST.fullmatch(word)):
        word = listed[1]
    return "" if word in _UNKNOWN else word
