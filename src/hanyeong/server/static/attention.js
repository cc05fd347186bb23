// Draws an explanation: the two sentences as subwords, joined by ribbons of cross attention.

import { $, element } from "./dom.js";
import { locale, say } from "./words.js";

const FAINTEST = 0.03;
const UNSURE = 0.5;
const LAYOUTS = ["roomy", "tight", "columns"]; // the first that fits the width is used

let explained = null;
let drawnIn; // the page's language
let chosen = null; // the index of a target piece. It stays, where one under the pointer does not.
let weights = []; // (target, source), for the layer and head that are selected

export function showAttention(answer) {
  $("view").hidden = !answer;
  if (answer === explained && drawnIn === locale) return;
  drawnIn = locale;
  if (answer && answer !== explained) {
    chosen = null;
    $("source-pieces").replaceChildren(
      ...answer.sourcePieces.map((piece) => element("li", {}, ...label(piece))),
    );
    $("target-pieces").replaceChildren(
      ...answer.targetPieces.map((piece, i) => targetPiece(piece, i, answer.probabilities[i])),
    );
  }
  explained = answer;
  if (!answer) return;
  offer($("layer"), answer.attention.length, answer.attention.length - 1);
  offer($("head"), answer.attention[0].length, "");
  draw();
}

/** A piece that starts a word has ▁ for its space, which many fonts draw badly. */
function label(piece) {
  const space = piece.startsWith("▁") ? [element("span", { className: "space" })] : [];
  return [...space, piece.replace(/^▁/, "")];
}

function targetPiece(piece, index, probability) {
  return element(
    "button",
    {
      type: "button",
      className: probability < UNSURE ? "unsure" : "",
      tabIndex: index ? -1 : 0, // one stop for Tab; the arrow keys move within
      onfocus: () => choose(index),
      onclick: () => choose(index),
      onmouseenter: () => highlight(index),
    },
    ...label(piece),
    element("small", {}, percent(probability)),
  );
}

function offer(select, count, fallback) {
  if (select.length !== count + 1) {
    const numbers = Array.from({ length: count }, (_, i) => new Option(i + 1, i));
    select.replaceChildren(new Option("", ""), ...numbers);
    select.value = fallback;
  }
  select.options[0].text = say("mean");
}

function draw() {
  if (!explained) return;
  const selected = (items, { value }) => (value === "" ? items : [items[value]]);
  const maps = selected(explained.attention, $("layer")).flatMap((heads) =>
    selected(heads, $("head")),
  );
  weights = maps[0].map((row, t) =>
    row.map((_, s) => maps.reduce((sum, map) => sum + map[t][s], 0) / maps.length),
  );

  for (const layout of LAYOUTS) {
    $("view").className = layout;
    if ($("drawing").scrollWidth <= $("drawing").clientWidth) break;
  }
  const frame = $("ribbons").getBoundingClientRect();
  const columns = $("view").className === "columns";
  const centres = (list) =>
    [...list.children].map((piece) => {
      const { x, y, width, height } = piece.getBoundingClientRect();
      return columns ? y + height / 2 - frame.y : x + width / 2 - frame.x;
    });
  const [from, to] = [centres($("source-pieces")), centres($("target-pieces"))];
  const gap = columns ? frame.width : frame.height;
  const at = (along, across) => (columns ? `${across},${along}` : `${along},${across}`);
  const ribbon = (s, t) =>
    shape("path", {
      d: `M${at(from[s], 0)} C${at(from[s], gap / 2)} ${at(to[t], gap / 2)} ${at(to[t], gap)}`,
      "stroke-width": 1 + 9 * weights[t][s],
      opacity: Math.min(0.9, 1.3 * weights[t][s]),
    });
  $("ribbons").replaceChildren(
    ...weights.map((row, t) =>
      shape("g", {}, ...row.flatMap((weight, s) => (weight < FAINTEST ? [] : ribbon(s, t)))),
    ),
  );
  highlight(chosen);
}

function choose(index) {
  chosen = index;
  highlight(index);
}

function highlight(index) {
  const row = weights[index];
  $("ribbons").classList.toggle("choosing", Boolean(row));
  for (const list of [$("ribbons"), $("target-pieces")]) {
    [...list.children].forEach((item, t) => item.classList.toggle("chosen", t === index));
  }
  [...$("source-pieces").children].forEach((piece, s) =>
    piece.style.setProperty("--weight", row?.[s] ?? 0),
  );
  $("reading").textContent = row ? reading(row, index) : say("choose");
}

/** The picture in words, for those who cannot see it too. */
function reading(row, index) {
  const bare = (piece) => piece.replace(/^▁(?=.)/, "");
  const strongest = [...row.keys()].sort((a, b) => row[b] - row[a]).slice(0, 3);
  const named = strongest.map((s) => `${bare(explained.sourcePieces[s])} (${percent(row[s])})`);
  return say("reading", bare(explained.targetPieces[index]), named.join(", "));
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const percent = (share) => `${Math.round(100 * share)}%`;

$("layer").onchange = $("head").onchange = draw;
$("target-pieces").onmouseleave = () => highlight(chosen);
$("ribbons").onclick = () => choose(null);
$("target-pieces").onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (event.key === "Escape") choose(null);
  if (!step) return;
  event.preventDefault();
  const pieces = [...$("target-pieces").children];
  const next = pieces.at((pieces.indexOf(event.target) + step) % pieces.length);
  pieces.forEach((piece) => (piece.tabIndex = piece === next ? 0 : -1));
  next.focus();
};
new ResizeObserver(draw).observe($("inside").firstElementChild); // its width alone changes
