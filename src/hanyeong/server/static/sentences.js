// The server cuts a text into sentences. These find them again in the text and its translation.

import { element } from "./dom.js";
import { say } from "./words.js";

const LOW_CONFIDENCE = 0.4;

/** The translation as strings, and a <mark> for each sentence that is unsure or from the memory. */
export function marked({ translatedText: text = "", sentences = [] }) {
  const pieces = [];
  let done = 0;
  for (const { translation, confidence, origin } of sentences) {
    const start = text.indexOf(translation, done);
    if (start < 0) continue;
    const kind = origin === "memory" ? "memory" : confidence < LOW_CONFIDENCE && "unsure";
    const mark = kind && element("mark", { className: kind, title: say(kind) }, translation);
    pieces.push(text.slice(done, start), mark || translation);
    done = start + translation.length;
  }
  return [...pieces, text.slice(done)];
}

/** The server tidies a sentence's spaces and signs, so only letters are compared. */
export function sentenceAt(text, cursor, sentences = []) {
  const letters = (part) => part.normalize("NFKC").replace(/\P{L}/gu, "");
  const [all, reached] = [letters(text), letters(text.slice(0, cursor + 1)).length];
  let [found, done] = [sentences[0], 0];
  for (const sentence of sentences) {
    const start = all.indexOf(letters(sentence.source), done);
    if (start >= reached) break;
    if (start >= 0) [found, done] = [sentence, start + letters(sentence.source).length];
  }
  return found;
}
