import { Asker } from "./asker.js";
import { showAttention } from "./attention.js";
import { $, element } from "./dom.js";
import { locale, say, sayWarning, switchLocale } from "./words.js";

const PAUSE_MS = 250;
const ALTERNATIVES = 3;

const info = await (await fetch("info")).json();
let model = info.models[0];
let style = "any";
let composing = false;

const translation = new Asker("translate", translationQuestion, showTranslation);
const explanation = new Asker("explain", explanationQuestion, showExplanation);

// Questions

/**
 * A Korean keyboard keeps the last syllable in composition until something follows it, so waiting
 * for the composition's end would leave it untranslated. The box is only read, never written, and
 * a letter that is not yet a syllable is left out.
 */
function typed() {
  const { value, selectionEnd } = $("source");
  if (!composing) return value;
  return value.slice(0, selectionEnd).replace(/[ㄱ-ㅣ]$/, "") + value.slice(selectionEnd);
}

function sentenceAtCursor() {
  const text = typed();
  if (!Intl.Segmenter) return text.trim();
  const sentences = [...new Intl.Segmenter(model.source, { granularity: "sentence" }).segment(text)]
    .filter(({ segment }) => segment.trim());
  const sentence = sentences.findLast(({ index }) => index <= $("source").selectionEnd);
  return (sentence ?? sentences[0])?.segment.trim() ?? "";
}

function question(q, limit) {
  if (!q.trim() || length(q) > limit) return null;
  const { source, target, styles } = model;
  return { q, source, target, style: styles.includes(style) ? style : null, api_key: $("key").value };
}

function translationQuestion() {
  const fields = question(typed(), info.characterLimit);
  // Runners-up of a long text are the same text with a word changed here and there.
  return fields && { ...fields, alternatives: length(fields.q) <= 300 ? ALTERNATIVES : 0 };
}

function explanationQuestion() {
  return $("inside").open ? question(sentenceAtCursor(), info.explainLimit) : null;
}

function length(text) {
  return [...text].length; // in code points, as the server counts
}

// Drawing

function showTranslation() {
  const { answer, failure, busy } = translation;
  const text = answer?.translatedText ?? "";
  const others = [...new Set(answer?.alternatives)].filter((other) => other !== text);
  const count = length($("source").value);
  const over = count > info.characterLimit;
  $("result").setAttribute("aria-busy", busy);
  write($("target"), text);
  write($("error"), over ? say("long", info.characterLimit) : sayFailure(failure));
  $("warnings").replaceChildren(
    ...(answer?.warnings ?? []).map((w) => element("li", { className: "note" }, sayWarning(w))),
  );
  $("alternatives").replaceChildren(...others.map((other) => element("li", {}, other)));
  $("others").hidden = !others.length;
  $("copy").disabled = !text;
  $("clear").disabled = !count;
  $("count").textContent = [count, info.characterLimit].map((n) => n.toLocaleString()).join(" / ");
  $("count").classList.toggle("over", over);
  showWhetherTheyDiffer();
}

function showExplanation() {
  const { answer, failure } = explanation;
  const sentence = $("inside").open ? sentenceAtCursor() : "";
  let status = "";
  if (!sentence) status = say("insideEmpty");
  else if (length(sentence) > info.explainLimit) status = say("insideLong", info.explainLimit);
  else if (failure?.status === 501) status = say("insideMissing");
  else if (!answer) status = sayFailure(failure) || say("insideLoading");
  write($("inside-status"), status);
  showAttention(status ? null : answer);
  showWhetherTheyDiffer();
}

/** Where two translations are nearly as likely, the fast engine may choose the other one. */
function showWhetherTheyDiffer() {
  const [whole, part] = [translation, explanation].map((asker) => asker.current?.translatedText);
  $("differs").hidden = !whole || !part || whole.includes(part);
}

function sayFailure(failure) {
  if (!failure) return "";
  if (failure.status === 403 && info.keyRequired) return say("needKey");
  return say({ 0: "offline", 429: "busy" }[failure.status] ?? "failed", failure.error);
}

/** Only a change is written, since a screen reader reads a live region out each time. */
function write(region, text) {
  if (region.textContent !== text) region.textContent = text;
}

function showLabels() {
  document.documentElement.lang = locale;
  document.title = `hanyeong · ${say("tagline")}`;
  for (const node of document.querySelectorAll("[data-word]")) {
    node.textContent = say(node.dataset.word);
  }
  for (const node of document.querySelectorAll("[data-label]")) {
    node.setAttribute("aria-label", say(node.dataset.label));
  }
  $("locale").textContent = say("otherLocale");
  $("locale").lang = locale === "ko" ? "en" : "ko";
  $("from").textContent = say(model.source);
  $("to").textContent = say(model.target);
  $("source").placeholder = say(`type-${model.source}`);
  $("target").dataset.placeholder = say("translation");
  $("source").lang = $("source-pieces").lang = model.source;
  $("target").lang = $("alternatives").lang = $("target-pieces").lang = model.target;
  $("swap").disabled = info.models.length < 2;
  $("swap").title = say($("swap").disabled ? "oneWay" : "swap");
  $("model").textContent = say("model", model.name);
  $("key-row").hidden = !info.keyRequired;
  $("styles").hidden = !model.styles.length;
  $("styles").replaceChildren(...["any", ...model.styles].map(styleChoice));
  showTranslation();
  showExplanation();
}

function styleChoice(name) {
  const onchange = () => {
    style = name;
    update();
  };
  const radio = { type: "radio", name: "style", value: name, checked: name === style, onchange };
  return element("label", { title: say(`${name}-example`) }, element("input", radio), say(name));
}

// Events

function update(delay = 0) {
  showTranslation();
  translation.ask(delay);
  explanation.ask(2 * delay);
}

function replaceText(text) {
  $("source").value = text;
  translation.reset();
  explanation.reset();
}

$("source").oninput = $("key").oninput = () => update(PAUSE_MS);
$("source").addEventListener("compositionstart", () => (composing = true));
$("source").addEventListener("compositionend", () => {
  composing = false;
  update(PAUSE_MS);
});
$("source").onkeyup = $("source").onclick = () => explanation.ask(2 * PAUSE_MS); // the cursor moved

$("inside").ontoggle = () => {
  showExplanation();
  explanation.ask();
};

$("swap").onclick = () => {
  model = info.models.find((other) => other !== model);
  replaceText(translation.answer?.translatedText ?? $("source").value);
  showLabels();
};

$("clear").onclick = () => {
  replaceText("");
  $("source").focus();
};

$("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText($("target").textContent);
  } catch {
    // Plain HTTP on another machine has no clipboard API.
    getSelection().selectAllChildren($("target"));
    if (!document.execCommand("copy")) return;
  }
  $("copy").textContent = say("copied");
  setTimeout(() => ($("copy").textContent = say("copy")), 1500);
};

$("locale").onclick = () => {
  switchLocale();
  showLabels();
};

showLabels();
update(); // a browser may have restored the box's text
