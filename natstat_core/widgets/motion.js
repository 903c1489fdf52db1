// Draws the motion widget. Each sample is two pictures from Python: the display, and its other panels stacked.

const SIZE = 100;
const RATES = [2, 5, 10, 15, 30, 60];
const PANELS = [
  { name: "stimulus", title: "Stimulus", palette: "gray", key: "position across, time up" },
  { name: "spectrum", title: "Spectrum", palette: "gray", key: "" },
  { name: "unoriented", title: "Unoriented", palette: "PuOr_r", key: "ON orange, OFF purple" },
  { name: "insensitive", title: "Phase-insensitive", palette: "RdBu_r", key: "red right, blue left" },
  { name: "sensitive", title: "Phase-sensitive", palette: "RdBu_r", key: "red right, blue left" },
];
const SLIDERS = {
  speed: { list: "speeds", words: (value) => `${value} px/frame` },
  width: { list: "widths", words: (value) => `${value} px` },
  contrast: { list: "contrasts", words: (value) => `${100 * value}%` },
  inhibition: { list: "inhibitions", words: (value) => (value ? `× ${value}` : "off") },
};

function panel({ name, title, key }) {
  const canvas = `<canvas data-panel="${name}" width="${SIZE}" height="${SIZE}" role="img" aria-label="${title}"></canvas>`;
  const plot = name === "spectrum" ? framed(canvas, "cycles a pixel", "cycles a frame", []) : `<div class="plot">${canvas}<div class="now"></div></div>`;
  return `<div class="${name}"><p>${title}</p>${plot}<p class="key" data-key="${name}">${key}</p></div>`;
}

const slider = (name, label) => `<label class="slider">${label}
  <input type="range" name="${name}" min="0"><span data-value="${name}"></span></label>`;

const MARKUP = `
  <div class="switches">
    <label>Stimulus <select name="stimulus"></select></label>
    <label><input type="checkbox" name="leftward"> Leftward</label>
    <button type="button" name="sample">New sample</button></div>
  <p class="about"></p>
  <canvas class="movie" width="${SIZE}" height="1" role="img" aria-label="The movie"></canvas>
  <div class="player"><button type="button" name="play">Play</button>
    <input type="range" name="frame" min="0" max="${SIZE - 1}" value="${SIZE / 2}" aria-label="Frame">
    ${slider("rate", "Rate")}</div>
  <div class="grid">${PANELS.map(panel).join("")}</div>
  <p role="alert"></p>
  <div class="below"><div>${Object.keys(SLIDERS).map((name) => slider(name, capital(name))).join("")}</div>
    <div class="readings" aria-live="polite"></div></div>`;

function bytesOf(image) {
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height).data;
}

function paint(canvas, bytes, layer, colours, isMirrored) {
  const image = new ImageData(SIZE, SIZE);
  for (let row = 0; row < SIZE; row++) {
    for (let x = 0; x < SIZE; x++) {
      const level = bytes[4 * ((layer * SIZE + row) * SIZE + (isMirrored ? SIZE - 1 - x : x))];
      image.data.set(colours[Math.round((level * (colours.length - 1)) / 255)], 4 * ((SIZE - 1 - row) * SIZE + x));
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function render({ model, el }) {
  const root = el.appendChild(document.createElement("div"));
  root.className = "natstat-view natstat-motion";
  root.innerHTML = MARKUP;
  const find = (selector) => root.querySelector(selector);
  const control = (name) => find(`[name=${name}]`);
  const canvas = (name) => find(`[data-panel=${name}]`);
  const at = (name) => Number(control(name).value);
  let sampleCount = 0;
  let latest = 0;

  function chosen() {
    const values = Object.entries(SLIDERS).map(([name, { list }]) => [name, model.get("tables")[list][at(name)]]);
    return { stimulus: control("stimulus").value, leftward: control("leftward").checked, ...Object.fromEntries(values), sample: sampleCount };
  }

  function say(name, words) {
    find(`[data-value=${name}]`).textContent = words;
    control(name).setAttribute("aria-valuetext", words);
  }

  function showFrame() {
    find(".movie").getContext("2d").drawImage(canvas("stimulus"), 0, SIZE - 1 - at("frame"), SIZE, 1, 0, 0, SIZE, 1);
    root.style.setProperty("--now", `${((at("frame") + 0.5) * 100) / SIZE}%`);
    say("rate", `${RATES[at("rate")]} frames/s`);
  }

  function showReadings({ models }, found, sample, side) {
    const cell = ([index, strength]) =>
      index === null
        ? "<span>silent</span>"
        : `<span><b class="${side(index)}">${side(index)} ${Math.abs(index).toFixed(2)}</b> × ${strength}</span>`;
    const isRandom = found.count > 1;
    const columns = isRandom ? [found.mean, sample.readings] : [found.mean];
    // The last model has a reading for each strength of inhibition.
    const rows = models.map((name, row) => {
      const place = row + (row === models.length - 1 ? at("inhibition") : 0);
      return `<div data-model="${name}"><span>${name}</span>${columns.map((column) => cell(column[place])).join("")}</div>`;
    });
    const heads = isRandom ? [`Mean of ${found.count}`, sample === found.samples[0] ? "A typical sample" : "This sample"] : ["Answer"];
    find(".readings").innerHTML = `<div><span>Model</span>${heads.map((head) => `<span>${head}<br>index × strength</span>`).join("")}</div>${rows.join("")}`;
  }

  async function draw() {
    const [tables, state, turn] = [model.get("tables"), chosen(), ++latest];
    for (const [name, { words }] of Object.entries(SLIDERS)) say(name, words(state[name]));
    const found = (await partOf(tables, `${control("stimulus").selectedIndex}-${at("speed")}`).catch(() => []))[at("width")];
    const sample = found?.samples[state.sample % found.samples.length];
    const pictures = await Promise.all((sample?.pictures ?? []).map(pictureAt));
    if (turn !== latest) return;
    find("[role=alert]").textContent = found ? "" : NOT_LOADED;
    root.classList.toggle("missing", !found);
    if (!found) return;

    const [display, others] = pictures.map(bytesOf);
    PANELS.forEach(({ name, palette }, index) => {
      const colours = [...tables.palettes[palette].at(name === "spectrum" ? -1 : at("contrast"))];
      if (palette === "RdBu_r" && state.leftward) colours.reverse();
      const layer = index - 1 + (name === "sensitive" ? at("inhibition") : 0);
      paint(canvas(name), index ? others : display, Math.max(layer, 0), colours, state.leftward);
    });
    const side = (value) => (value ? (value > 0 !== state.leftward ? "right" : "left") : "neither");
    const ticks = [-0.8, 0, 0.8].map((share) => [(1 + share) / 2, withMinus((share * found.reach).toPrecision(1) * 1)]);
    find(".ticks").innerHTML = ticksOf("across", ticks) + ticksOf("up", ticks);
    find("[data-key=spectrum]").textContent = sample.peak ? `peak moves ${side(sample.peak)}` : "peak does not move";
    const { what, order, seen } = tables.stimuli[state.stimulus];
    find(".about").innerHTML = `${what} <strong>${order}.</strong> ${seen}`;
    control("sample").disabled = found.samples.length === 1;
    showReadings(tables, found, sample, side);
    showFrame();
    root.dataset.state = JSON.stringify(state);
  }

  function changed() {
    draw();
    model.set("state", chosen());
    model.save_changes();
  }

  function follow() {
    const [tables, state] = [model.get("tables"), model.get("state")];
    control("stimulus").value = state.stimulus;
    control("leftward").checked = state.leftward;
    sampleCount = state.sample ?? 0;
    for (const [name, { list }] of Object.entries(SLIDERS)) {
      control(name).max = tables[list].length - 1;
      control(name).value = Math.max(tables[list].indexOf(Number(state[name])), 0);
      control(name).parentElement.hidden = tables[list].length === 1;
    }
    draw();
  }

  control("stimulus").append(...Object.keys(model.get("tables").stimuli).map((name) => new Option(capital(name), name)));
  Object.assign(control("rate"), { max: RATES.length - 1, value: RATES.indexOf(30) });
  const { pause } = player(control("play"), () => RATES[at("rate")], (steps) => {
    control("frame").value = (at("frame") + steps) % SIZE;
    showFrame();
  });
  control("sample").addEventListener("click", () => {
    sampleCount++;
    changed();
  });
  root.addEventListener("input", ({ target }) => {
    if (["frame", "rate"].includes(target.name)) return showFrame();
    if (["stimulus", "speed", "width"].includes(target.name)) sampleCount = 0;
    changed();
  });
  model.on("change:tables", follow);
  model.on("change:state", follow);
  follow();
  return pause;
}

export default { render };
