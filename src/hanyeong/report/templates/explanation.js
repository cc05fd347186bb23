// attention[kind] has queries, keys, and weights[layer][head][query][key].
const [kind, layer, head, map, heads, reading] =
  ["kind", "layer", "head", "map", "heads", "reading"].map((id) => document.getElementById(id));
const dark = matchMedia("(prefers-color-scheme: dark)");
const HINT = "Point at a cell, or use Tab and the arrow keys. A small map opens its layer and head.";
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
let place = null; // [query, key] of the cell that is read out

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children); // a string becomes text, never markup
  return element;
}

function chooseKind() {
  place = null;
  const { weights } = attention[kind.value];
  const numbered = (list) => list.map((_, i) => new Option(i + 1, i));
  layer.replaceChildren(...numbered(weights));
  layer.value = weights.length - 1;
  head.replaceChildren(new Option("Mean of all", "mean"), ...numbered(weights[0]));
  drawHeads();
  drawMap();
}

function drawHeads() {
  const { weights } = attention[kind.value];
  heads.style.gridTemplateColumns = `repeat(${weights[0].length + 1}, auto)`;
  heads.replaceChildren(
    make("span"),
    ...weights[0].map((_, h) => make("span", {}, `Head ${h + 1}`)),
    ...weights.flatMap((ofLayer, l) => [
      make("span", {}, `Layer ${l + 1}`),
      ...ofLayer.map((rows, h) => thumbnail(rows, l, h)),
    ]),
  );
}

function thumbnail(rows, l, h) {
  const canvas = make("canvas", { width: rows[0].length, height: rows.length });
  const pen = canvas.getContext("2d");
  pen.fillStyle = getComputedStyle(map).getPropertyValue("--blue");
  rows.forEach((row, y) => row.forEach((weight, x) => {
    pen.globalAlpha = weight;
    pen.fillRect(x, y, 1, 1);
  }));
  const onclick = () => { layer.value = l; head.value = h; drawMap(); };
  const ariaLabel = `Show layer ${l + 1}, head ${h + 1}`;
  return make("button", { onclick, ariaLabel, value: `${l} ${h}` }, canvas);
}

function drawMap() {
  const { queries, keys, weights } = attention[kind.value];
  const chosen = head.value === "mean" ? weights[layer.value] : [weights[layer.value][head.value]];
  const cell = (q, k) => {
    const weight = chosen.reduce((sum, rows) => sum + rows[q][k], 0) / chosen.length;
    const percent = `${(100 * weight).toFixed(1)}%`;
    const title = `${queries[q]} → ${keys[k]}: ${percent}`;
    const choose = () => read([q, k]);
    const element = make("td", { title, onpointermove: choose, onfocus: choose, tabIndex: -1 });
    element.style.setProperty("--weight", percent);
    return element;
  };
  map.style.setProperty("--cell", `${Math.max(15, Math.min(32, Math.floor(500 / keys.length)))}px`);
  map.replaceChildren(
    make("tr", {}, make("th"), ...keys.map((key) => make("th", { scope: "col" }, make("span", {}, key)))),
    ...queries.map((query, q) =>
      make("tr", {}, make("th", { scope: "row" }, query), ...keys.map((_, k) => cell(q, k)))),
  );
  for (const button of heads.querySelectorAll("button")) {
    button.ariaPressed = button.value === `${layer.value} ${head.value}`;
  }
  read(place);
}

function cellAt([q, k]) {
  return q >= 0 && k >= 0 ? map.rows[q + 1]?.cells[k + 1] : undefined;
}

/** Read a cell out, or none. The map is one stop for Tab, at that cell. */
function read(chosen) {
  place = chosen;
  const [before, cell] = [map.querySelector("[tabindex='0']"), cellAt(place ?? [0, 0])];
  if (before) Object.assign(before, { tabIndex: -1, className: "" });
  Object.assign(cell, { tabIndex: 0, className: place ? "chosen" : "" });
  reading.textContent = place ? cell.title : HINT;
}

map.onkeydown = (event) => {
  if (!STEPS[event.key] || event.altKey || event.metaKey) return; // those go Back and Forward
  event.preventDefault();
  const next = (place ?? [0, 0]).map((index, axis) => index + STEPS[event.key][axis]);
  cellAt(next)?.focus();
};
kind.onchange = chooseKind;
layer.onchange = head.onchange = drawMap;
dark.onchange = () => { drawHeads(); drawMap(); };
chooseKind();
