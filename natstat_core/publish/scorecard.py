"""Claims of the papers, what we measured for each, and the verdict that a stated rule gives."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

from IPython.display import display

from natstat_core._support import InputError
from natstat_core.bayes import Estimate
from natstat_core.publish.records import CLAIM, Row
from natstat_core.reports.captions import PAPERS

_SECTIONS = PAPERS | {"beyond": "Beyond the papers"}


@dataclass(frozen=True)
class Rule:
    """The values that a claim allows, from ``low`` to ``high``, and the same in ``words``."""

    words: str
    low: float = -math.inf
    high: float = math.inf

    def holds(self, ours: Estimate) -> bool | None:
        """Return whether the interval lies inside, or ``None`` if it straddles a limit."""
        if self.low <= ours.low and ours.high <= self.high:
            return True
        return False if ours.high < self.low or ours.low > self.high else None


def above(limit: float) -> Rule:
    """The claim allows any value over ``limit``."""
    return Rule(f"the interval lies above {limit:g}", low=math.nextafter(limit, math.inf))


def below(limit: float) -> Rule:
    """The claim allows any value under ``limit``."""
    return Rule(f"the interval lies below {limit:g}", high=math.nextafter(limit, -math.inf))


def within(start: float, stop: float) -> Rule:
    """The claim allows any value from ``start`` to ``stop``."""
    return Rule(f"the interval lies between {start:g} and {stop:g}", start, stop)


def reaches(limit: float) -> Rule:
    """The claim allows ``limit``, and any value over it."""
    return Rule(f"the interval lies at or above {limit:g}", low=limit)


def at_most(limit: float) -> Rule:
    """The claim allows ``limit``, and any value under it."""
    return Rule(f"the interval lies at or below {limit:g}", high=limit)


def claim(
    id: str,
    statement: str,
    *,
    published: str,
    quantity: str,
    measured: Estimate | None,
    rule: Rule,
    data: str,
    digits: int = 2,
    tuned: bool = False,
    figure: str | None = None,
    limits: tuple[float, float] = (-math.inf, math.inf),
) -> None:
    """Show a row of the scorecard, which a build collects from the chapter's output.

    A claim is reproduced if its interval lies inside what the rule allows, and differs if that
    lies outside. If it straddles a limit, the verdict is inconclusive.

    Parameters
    ----------
    id
        The paper's key and a few words, as in ``geisler2009-prior-exponent``. An aim of our own
        begins with ``beyond``, and is met or missed.
    statement, published
        The claim, and what the paper gives for it.
    quantity
        What ``measured`` is.
    measured
        ``None`` where the claim is about people and there are no trials of people.
    rule
        From :func:`above`, :func:`below`, :func:`within`, :func:`reaches` or :func:`at_most`.
    data
        What it was measured on, and what the interval is over.
    digits
        The decimal places to show.
    tuned
        Whether the model was tuned to give this result, which the row then says.
    figure
        The id of the figure that shows it, if that is not the last one before it.
    limits
        What the quantity cannot pass, such as 0 and 1 for a share. The interval stops there.
    """
    paper = id.partition("-")[0]
    if paper not in _SECTIONS:
        raise InputError(f"the claim id {id!r} must begin with one of {', '.join(_SECTIONS)}")
    value = interval = None
    verdict = "needs human data"
    if measured is not None:
        value, *interval = (float(end) for end in (measured.value, measured.low, measured.high))
        if not all(map(math.isfinite, [value, *interval])):
            raise InputError(f"claim {id} could not be measured: its data are too few")
        interval = [min(max(end, limits[0]), limits[1]) for end in interval]
        measured = Estimate(value, *interval)
        yes, no = ("met", "missed") if paper == "beyond" else ("reproduced", "differs")
        verdict = {True: yes, False: no, None: "inconclusive"}[rule.holds(measured)]
    row = {
        "id": id,
        "paper": _SECTIONS[paper],
        "claim": statement,
        "published": published,
        "quantity": quantity,
        "measured": value,
        "interval": interval,
        "digits": digits,
        "data": data,
        "rule": rule.words.replace(" -", " −"),
        "verdict": verdict,
        "tuned": tuned,
        "figure": figure,
    }
    shown = {"text/html": _card(row), "text/plain": f"{id}: {verdict}"}
    display(shown, raw=True, metadata={CLAIM: row})


def claim_about_people(
    id: str, statement: str, measured: Estimate | None, data: str | None, **row: Any
) -> None:
    """Show a :func:`claim` that waits for people's trials in every condition that it compares.

    ``data`` is ``None`` where the observers are simulated.
    """
    if data and measured and all(map(math.isfinite, vars(measured).values())):
        claim(id, statement, measured=measured, data=data, **row)
    else:
        claim(id, statement, measured=None, data="no such trials of people", **row)


def verdict_counts(rows: Iterable[Row]) -> str:
    """Count the verdicts, in words."""
    verdicts = [row["verdict"] for row in rows]
    counts = (f"{verdict}: {verdicts.count(verdict)}" for verdict in dict.fromkeys(verdicts))
    return f"{len(verdicts)} claims ({'; '.join(counts)})" if verdicts else "no claims"


def badge(row: Row) -> str:
    """Return a claim's verdict, as HTML."""
    tuned = " (tuned)" * row["tuned"]
    return (
        f'<span class="natstat-verdict {row["verdict"].split()[0]}">{row["verdict"]}{tuned}</span>'
    )


def measurement(row: Row) -> str:
    """Return a claim's value and interval, as HTML."""
    if row["measured"] is None:
        return "not measured"
    value, low, high = (
        f"{number:z.{row['digits']}f}".replace("-", "−")
        for number in (row["measured"], *row["interval"])
    )
    return f"<strong>{value}</strong> ({low}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{high})"


def facts(row: Row) -> dict[str, str]:
    """Return all that lies behind a verdict, as HTML by heading."""
    text = {name: escape(value) for name, value in row.items() if isinstance(value, str)}
    is_ours = row["id"].startswith("beyond-")
    found = {
        "Aim" if is_ours else "Published": text["published"],
        "Ours": f"{text['quantity']}: {measurement(row)}",
        "Data": text["data"],
        "Met if" if is_ours else "Reproduced if": text["rule"],
    }
    tuned = {"Tuned": "The model was tuned to give this, so it shows only that the model can."}
    return found | (tuned if row["tuned"] else {})


def _card(row: Row) -> str:
    details = "".join(f"<dt>{name}</dt><dd>{fact}</dd>" for name, fact in facts(row).items())
    return (
        f'<details class="natstat-claim" id="{escape(row["id"])}">'
        f"<summary>{badge(row)} {escape(row['claim'])}</summary><dl>{details}</dl></details>"
    )
