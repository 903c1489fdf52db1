addEventListener("load", () => {
  // A screen reader should say a fold's own words, which MyST-NB hides behind a label.
  for (const fold of document.querySelectorAll("summary[aria-label]")) fold.removeAttribute("aria-label");
  // The theme lets the keyboard scroll only the code that is too wide now, and so misses what is folded.
  for (const fold of document.querySelectorAll("details.hide")) {
    fold.addEventListener("toggle", () => dispatchEvent(new Event("resize")));
  }
});
