import { Asker } from "./asker.js";
import { showAttention } from "./attention.js";
import { $, write, writeList, writeOptions } from "./dom.js";
import { marked, sentenceAt } from "./sentences.js";
import { fieldsFor, info, model, save, state } from "./state.js";
import { showUpload, upload } from "./upload.js";
import { locale, say, sayFailure, sayWarning, switchLocale } from "./words.js";

const PAUSE_MS = 250;
const ALTERNATIVES = 3;
const SHORT = 300; // characters. Runners-up of a longer text differ by a word here and there.

const box = $("source");
let composing = false;
let copied = false;
let sentence; // the one at the cursor, as the server cut and translated it

const server = new Asker("info", () => ({}), onInfo, () => ({ method: "GET" }));
const translation = new Asker("translate", translationQuestion, onTranslation);
const explanation = new Asker("explain", explanationQuestion, showExplanation);

// Questions and answers

/**
 * A Korean keyboard keeps the last syllable in composition until something follows it, so waiting
 * for the composition's end would leave it untranslated. The box is only read, never written, and
 * a letter that is not yet a syllable is left out.
 */
function typed() {
  const { value, selectionEnd } = box;
  if (!composing) return value;
  return value.slice(0, selectionEnd).replace(/[ㄱ-ㅣ]$/, "") + value.slice(selectionEnd);
}

const length = (text) => [...text].length; // in code points, as the server counts
const detects = () => state.detects && info.models.length > 1;

function translationQuestion() {
  const q = typed();
  if (!model() || !q.trim() || length(q) > info.characterLimit) return null;
  // More than the beam holds would widen it, and so change the translation.
  const alternatives = length(q) <= SHORT ? Math.min(ALTERNATIVES, info.beam - 1) : 0;
  const fields = { ...fieldsFor(model()), q, alternatives, sentences: true };
  return detects() ? { ...fields, source: "auto" } : fields;
}

function explanationQuestion() {
  const fits = sentence?.origin === "model" && length(sentence.source) <= info.explainLimit;
  return $("inside").open && fits ? { ...fieldsFor(model()), q: sentence.source } : null;
}

function onInfo() {
  Object.assign(info, server.answer);
  if (server.answer) $("key-row").hidden = !info.keyRequired;
  update();
}

function onTranslation() {
  const { answer, failure, slow } = translation;
  const found = answer?.detectedLanguage;
  if (found?.confidence && found.language !== model().source) return turn(found.language);
  if (failure && !slow) server.retry(); // it may have been restarted with a key, or other models
  followCursor();
  show();
}

function followCursor(delay = 0) {
  const { answer, current } = translation;
  if (current || !answer) sentence = sentenceAt(typed(), box.selectionEnd, current?.sentences);
  explanation.ask(delay);
}

// Drawing

function show() {
  showLabels();
  showTranslation();
  showExplanation();
  showUpload();
}

function showLabels() {
  document.documentElement.lang = locale;
  document.title = `hanyeong · ${say("tagline")}`;
  for (const node of document.querySelectorAll("[data-word]")) write(node, say(node.dataset.word));
  for (const node of document.querySelectorAll("[data-label]")) {
    node.setAttribute("aria-label", say(node.dataset.label));
  }
  $("locale").lang = locale === "ko" ? "en" : "ko";
  if (!model()) return;

  const { name, source, target, styles } = model();
  const oneWay = ($("from").disabled = $("swap").disabled = info.models.length < 2);
  const auto = detects() && translation.answer ? say("detected", say(source)) : say("detect");
  const sources = oneWay ? { [source]: say(source) } : { auto, ko: say("ko"), en: say("en") };
  writeOptions($("from"), sources, detects() ? "auto" : source);
  write($("to"), say(target));
  $("swap").title = say(oneWay ? "oneWay" : "swap");
  box.placeholder = say(detects() ? "type-any" : `type-${source}`);
  $("target").dataset.placeholder = say("translation");
  box.lang = $("source-pieces").lang = source;
  $("target").lang = $("alternatives").lang = $("target-pieces").lang = target;
  write($("model"), say("model", name));
  $("styles").hidden = !styles.length;
  const levels = Object.fromEntries(["any", ...styles].map((level) => [level, say(level)]));
  writeOptions($("style"), levels, fieldsFor(model()).style || "any");
}

function showTranslation() {
  const { answer, current } = translation;
  const { failure, slow } = model() ? translation : server;
  const count = length(box.value);
  const over = count > info.characterLimit;
  const others = answer?.alternatives?.filter((other) => other !== answer.translatedText) ?? [];
  $("result").classList.toggle("stale", Boolean(answer && !current));
  write($("target"), ...marked(answer ?? {}));
  for (const kind of ["unsure", "memory"]) $(kind).hidden = !$("target").querySelector(`.${kind}`);
  const problem = slow ? say("waiting") : sayFailure(failure);
  write($("error"), over ? say("long", info.characterLimit) : problem);
  $("retry").hidden = over || !problem;
  writeList($("warnings"), answer?.warnings?.map(sayWarning));
  writeList($("alternatives"), others);
  $("others").hidden = !others.length;
  $("copy").disabled = !current?.translatedText;
  write($("copy"), say(copied ? "copied" : "copy"));
  $("clear").disabled = !count;
  $("undo").hidden = !state.earlier.length;
  const counts = [count, info.characterLimit].filter(Number.isInteger);
  write($("count"), counts.map((n) => n.toLocaleString(locale)).join(" / "));
  $("count").classList.toggle("over", over);
}

function showExplanation() {
  const { answer, current, failure, slow } = explanation;
  let status = "";
  if (!sentence) status = say("insideEmpty");
  else if (sentence.origin === "memory") status = say("insideMemory");
  else if (length(sentence.source) > info.explainLimit) status = say("insideLong");
  else if (failure?.code === "bad-input") status = say("insideLong"); // in tokens
  else if (failure?.code === "missing-package") status = say("insideMissing");
  else if (!answer || slow) status = sayFailure(failure) || say("insideLoading");
  write($("inside-status"), status);
  $("inside-retry").hidden = !slow && !(failure && status === sayFailure(failure));
  const differs = current && translation.current && current.translatedText !== sentence.translation;
  $("differs").hidden = !differs;
  showAttention(status ? null : answer);
}

// Actions

function update(delay = 0) {
  save();
  translation.ask(delay);
  show();
}

/** Change the direction. What was translated the other way is dropped. */
function turn(source) {
  state.source = source;
  sentence = undefined;
  translation.reset();
  explanation.reset();
  update();
}

/** Put another text in the box, and keep the old one for Undo. */
function replaceText(text, source) {
  if (box.value) state.earlier.push({ text: box.value, source: state.source, replacedBy: text });
  box.value = text;
  turn(source);
}

/** What has been typed since goes to the far end of the list, so Undo loses nothing either. */
function undo() {
  const { text, source, replacedBy } = state.earlier.pop();
  if (box.value && box.value !== replacedBy) {
    state.earlier.unshift({ text: box.value, source: state.source });
  }
  box.value = text;
  box.focus();
  turn(source);
}

box.oninput = () => update(PAUSE_MS);
box.addEventListener("compositionstart", () => (composing = true));
box.addEventListener("compositionend", () => {
  composing = false;
  update(PAUSE_MS);
});
box.onkeyup = box.onclick = () => followCursor(PAUSE_MS);

// A browser's own undo knows nothing of what a script wrote.
addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.code === "KeyZ";
  if (!isUndo || event.target === $("key")) return;
  if (box.value !== state.earlier.at(-1)?.replacedBy) return;
  event.preventDefault();
  undo();
});

$("undo").onclick = undo;

$("clear").onclick = () => {
  replaceText("", state.source);
  box.focus();
};

// Only a sound translation of all that is in the box may take its place.
$("swap").onclick = () => {
  const { translatedText, warnings } = translation.current ?? {};
  const isSound = translatedText && !warnings?.some(({ code }) => code === "wrong-language");
  if (isSound) replaceText(translatedText, model().target);
  else turn(model().target);
};

$("from").onchange = ({ target: { value } }) => {
  state.detects = value === "auto";
  turn(state.detects ? state.source : value);
};

$("style").onchange = ({ target: { value } }) => {
  state.style = value;
  update();
};

$("key").oninput = () => {
  update(PAUSE_MS);
  if (upload.failure) upload.ask(PAUSE_MS);
};

$("retry").onclick = () => {
  (model() ? translation : server).reset();
  show();
};

$("inside-retry").onclick = () => {
  explanation.reset();
  show();
};

$("inside").ontoggle = () => {
  followCursor();
  update();
};

$("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText($("target").textContent);
  } catch {
    // Plain HTTP on another machine has no clipboard API.
    getSelection().selectAllChildren($("target"));
    if (!document.execCommand("copy")) return;
  }
  copied = true;
  show();
  setTimeout(() => {
    copied = false;
    show();
  }, 1500);
};

$("locale").onclick = () => {
  switchLocale();
  show();
};

box.value ||= state.text;
$("inside").open = state.inside;
server.ask();
show();
