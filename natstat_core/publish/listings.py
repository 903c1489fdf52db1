"""The two pages that list what the chapters made: the scorecard, and the index of figures."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from natstat_core.publish.records import Row
from natstat_core.publish.scorecard import badge, facts, measurement, verdict_counts
from natstat_core.reports.captions import PAPERS


def scorecard_markdown(claims: Sequence[Row], titles: Mapping[str, str]) -> str:
    """Return one table of all the claims, in the book's order, with the controls that filter it."""
    if not claims:
        return "This build has no claims."
    rows = []
    for claim in claims:
        details = "".join(f"<dt>{name}</dt><dd>{fact}</dd>" for name, fact in facts(claim).items())
        figure = claim["figure"] and _link(
            claim["chapter"], claim["figure"], _label(claim["figure"])
        )
        rows.append(
            f'<tr id="row-{claim["id"]}" data-source="{escape(claim["paper"])}" '
            f'data-verdict="{claim["verdict"]}"><td>{badge(claim)}</td>'
            f"<td><details><summary>{escape(claim['claim'])}</summary><dl>{details}</dl></details></td>"
            f"<td>{measurement(claim)}</td><td>{figure or ''}"
            f"{_link(claim['chapter'], claim['id'], titles[claim['chapter']])}</td></tr>"
        )
    menus = {"source": "paper", "verdict": "verdict"}
    controls = "".join(
        f'<label>{name.capitalize()} <select name="{name}"><option value="">all</option>'
        + "".join(
            f"<option>{escape(value)}</option>" for value in dict.fromkeys(c[key] for c in claims)
        )
        + "</select></label>"
        for name, key in menus.items()
    )
    form = (
        f'<form class="natstat-filters">{controls}<label>Words <input name="words" type="search">'
        "</label><output></output></form>"
    )
    table = _table(["Verdict", "Claim", "Ours", "See"], rows, "natstat-scorecard")
    return f"There are {verdict_counts(claims)}.\n\n```{{raw}} html\n{form}\n{table}\n```\n"


def index_markdown(figures: Sequence[Row], claims: Sequence[Row], titles: Mapping[str, str]) -> str:
    """Return a table for each paper, in the order of its figures, and then ours by chapter."""
    sections: dict[str, list[str]] = {name: [] for name in (*PAPERS.values(), "Our own")}
    chapter = None
    for figure in sorted(figures, key=_place_in_paper):
        own = [claim for claim in claims if claim["figure"] == figure["id"]]
        verdicts = "".join(
            f'<a href="scorecard.html#row-{claim["id"]}" '
            f'title="{escape(claim["claim"])}">{badge(claim)}</a> '
            for claim in own
        )
        link = _link(figure["chapter"], figure["id"], _label(figure["id"]))
        title, where = escape(titles[figure["chapter"]]), f"Data: {escape(figure['data'])}."
        paper = PAPERS.get(figure["id"].partition("-")[0])
        if paper:
            where = f"In “{title}”. {where}"
        elif figure["chapter"] != chapter:
            chapter = figure["chapter"]
            sections["Our own"].append(f'<tr><th colspan="3">{title}</th></tr>')
        sections[paper or "Our own"].append(
            f"<tr><td>{link}</td><td>{escape(figure['alt'])} <small>{where}</small></td>"
            f"<td>{verdicts}</td></tr>"
        )
    heads = ["Figure", "Shows", "Verdicts"]
    return "\n".join(
        f"## {name}\n\n```{{raw}} html\n{_table(heads, rows, 'natstat-index')}\n```\n"
        for name, rows in sections.items()
        if rows
    )


def _table(heads: Sequence[str], rows: Iterable[str], kind: str) -> str:
    head = "".join(f"<th>{name}</th>" for name in heads)
    body = "\n".join(rows)
    parts = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return f'<table class="natstat-listing {kind}">{parts}</table>'


def _link(chapter: str, anchor: str, words: str) -> str:
    return f'<a href="../notebooks/{chapter}.html#{anchor}">{escape(words)}</a>'


def _label(id: str) -> str:
    paper, _, number = id.partition("-")
    return f"Figure {number.upper()}" if paper in PAPERS else id


def _place_in_paper(figure: Row) -> tuple[float, str]:
    """``2s1`` follows ``2``, and ``s1`` comes last. Our own figures keep the book's order."""
    paper, _, number = figure["id"].partition("-")
    main, _, supplement = number.partition("s") if paper in PAPERS else ("", "", "")
    return (int(main) if main.isdecimal() else float("inf"), supplement)
