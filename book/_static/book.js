addEventListener("load", () => {
  // A screen reader should say a fold's own words, which MyST-NB hides behind a label.
  for (const fold of document.querySelectorAll("summary[aria-label]")) fold.removeAttribute("aria-label");
  // The theme lets the keyboard scroll only the code that is too wide now, and so misses what is folded.
  for (const fold of document.querySelectorAll("details.hide, .natstat-solution")) {
    fold.addEventListener("toggle", () => dispatchEvent(new Event("resize")));
  }
  markWhatScrolls();
  filterScorecard();
  openTarget();
});
addEventListener("hashchange", openTarget);

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  link?.closest("dialog")?.close();
  event.target.closest(".natstat-figure > div")?.parentElement.classList.toggle("enlarged");
  // From disk a browser shows a notebook and will not save it, so its text comes as a script.
  if (link?.pathname.endsWith(".ipynb") && link.pathname.includes("/_sources/")) {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  }
});

function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

function openTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.matches("details")) target.open = true;
}

function markWhatScrolls() {
  const mark = (box) => {
    const isCut = box.scrollWidth > box.clientWidth + 2;
    (box.closest("div.math, div.highlight") ?? box).classList.toggle("scrolls", isCut);
  };
  const watcher = new ResizeObserver((changes) => changes.forEach((change) => mark(change.target)));
  const boxes = "div.math > mjx-container, div.highlight > pre, .natstat-table, .pst-scrollable-table-container";
  const watch = () => document.querySelectorAll(boxes).forEach((box) => watcher.observe(box));
  watch();
  window.MathJax?.startup?.promise.then(watch);
}

function filterScorecard() {
  const form = document.querySelector(".natstat-filters");
  if (!form) return;
  const rows = [...document.querySelectorAll(".natstat-scorecard tbody tr")];
  const filter = () => {
    const { source, verdict, words } = Object.fromEntries(new FormData(form));
    for (const row of rows) {
      const fits = [[source, row.dataset.source], [verdict, row.dataset.verdict]].every(([a, b]) => !a || a === b);
      row.hidden = !(fits && row.textContent.toLowerCase().includes(words.toLowerCase().trim()));
    }
    form.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pageshow", filter);
}

// The build counts how often each page's prose uses each word, and searchindex.js hands that over.
function rankByMentions(mentions) {
  return ([page, , , description, score]) => {
    const query = document.querySelector("dialog[open] input[name=q]")?.value
      || new URLSearchParams(location.search).get("q") || "";
    const stems = splitQuery(query.toLowerCase()).map((word) => new Stemmer().stemWord(word));
    const uses = Math.min(...stems.map((stem) => Number(mentions[page]?.[stem]) || 1));
    if (page.endsWith("glossary")) return Math.min(score, 13);
    if (page.includes("/api/")) return description ? Math.min(score, 12) : 1;
    return score + 4 * Math.log2(uses) + (page.startsWith("notebooks/") ? 4 : 0);
  };
}
