// Draws the cube widget. Python computed every cell: this only looks them up.

const CUES = { luminance: "#b26a00", disparity: "#0072b2", texture: "#00875f" };

const MARKUP = `
  <div class="panels">
    <div><p>The cues, and the estimate</p>
      <svg viewBox="-60 -60 120 120" role="img" aria-label="A dial of the three cues and the estimate">
        <circle r="52" fill="none" stroke="#888" stroke-width="0.6"/>
        <ellipse data-line="estimate" rx="20" ry="36" stroke="currentColor" stroke-width="0.6"/>
        ${Object.entries(CUES).map(([name, colour]) => `<path data-line="${name}" d="M-57 0h15M42 0h15" stroke="${colour}" stroke-width="3.5"/>`).join("")}
        <path data-line="estimate" d="M-40 0h80" stroke="currentColor" stroke-width="1.8"/>
      </svg></div>
    ${["tilt", "reliability"].map((name) => `<div><p>${name === "tilt" ? "Estimate" : "Reliability"}, at this texture cue</p>
      <div class="slice"><canvas data-slice="${name}" role="img" aria-label="A slice of ${name}"></canvas><span class="here"></span></div>
      <p class="key">${name === "tilt" ? "disparity across, luminance up" : "darker is surer"}</p></div>`).join("")}
  </div>
  <p role="status"></p>
  ${Object.entries(CUES).map(([name, colour]) => `<label class="slider">${name[0].toUpperCase()}${name.slice(1)}
    <input type="range" name="${name}" min="0" max="179" style="accent-color: ${colour}"><span data-value="${name}"></span></label>`).join("")}`;

function render({ model, el }) {
  const root = el.appendChild(document.createElement("div"));
  root.className = "natstat-view natstat-cube";
  root.innerHTML = MARKUP;
  const all = (selector) => root.querySelectorAll(selector);
  const control = (name) => root.querySelector(`[name=${name}]`);
  const { bins, colours, ...tables } = model.get("tables");
  const [tilt, reliability] = [tables.tilt, tables.reliability].map((text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)));
  const binOf = (degrees) => Math.round((degrees * bins) / 180) % bins;
  const chosen = () => Object.fromEntries(Object.keys(CUES).map((name) => [name, Number(control(name).value)]));
  const paint = { tilt: (cell) => colours[tilt[cell]], reliability: (cell) => Array(3).fill(255 - 2.55 * reliability[cell]) };

  function draw() {
    const cues = chosen();
    const [row, column, layer] = Object.values(cues).map(binOf);
    const cellAt = (y, x) => (y * bins + x) * bins + layer;
    for (const canvas of all("canvas")) {
      canvas.width = canvas.height = bins;
      const image = new ImageData(bins, bins);
      for (let y = 0; y < bins; y++) {
        for (let x = 0; x < bins; x++) {
          image.data.set([...paint[canvas.dataset.slice](cellAt(y, x)), 255], 4 * ((bins - 1 - y) * bins + x));
        }
      }
      canvas.getContext("2d").putImageData(image, 0, 0);
    }
    for (const mark of all(".here")) {
      Object.assign(mark.style, { left: `${((column + 0.5) * 100) / bins}%`, bottom: `${((row + 0.5) * 100) / bins}%` });
    }
    const cell = cellAt(row, column);
    const angles = { ...cues, estimate: tilt[cell] };
    for (const line of all("[data-line]")) line.setAttribute("transform", `rotate(${-angles[line.dataset.line]})`);
    for (const value of all("[data-value]")) value.textContent = `${cues[value.dataset.value]}°`;
    root.querySelector("ellipse").setAttribute("fill", `rgb(${colours[tilt[cell]]})`);
    root.querySelector("[role=status]").innerHTML =
      `Estimate <strong>${tilt[cell]}°</strong>, with reliability <strong>${(reliability[cell] / 100).toFixed(2)}</strong>`;
  }

  function changed() {
    draw();
    model.set("state", chosen());
    model.save_changes();
  }

  function follow() {
    for (const name of Object.keys(CUES)) control(name).value = ((Math.round(model.get("state")[name]) % 180) + 180) % 180;
    draw();
  }

  function point({ currentTarget, buttons, clientX, clientY }) {
    if (!buttons) return;
    const box = currentTarget.getBoundingClientRect();
    const degrees = (share) => Math.min(Math.max(share * bins - 0.5, 0), bins - 1) * (180 / bins);
    control("disparity").value = degrees((clientX - box.left) / box.width);
    control("luminance").value = degrees((box.bottom - clientY) / box.height);
    changed();
  }

  for (const slice of all(".slice")) {
    slice.addEventListener("pointerdown", point);
    slice.addEventListener("pointermove", point);
  }
  root.addEventListener("input", changed);
  model.on("change:state", follow);
  follow();
}

export default { render };
