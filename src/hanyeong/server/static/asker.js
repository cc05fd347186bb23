const SLOW_MS = 3000;
const RETRY_MS = 1500;
const TEMPORARY = [0, 429, 502, 503, 504]; // statuses; 0 if the server was not reached

/**
 * Keeps an answer up to date with a question that keeps changing.
 *
 * `question()` gives the fields to send, or null, and `request(fields)` makes fetch's options of
 * them. `changed()` reads the state. A new request ends the last one, so answers cannot cross.
 */
export class Asker {
  answer = null;
  failure = null; // { status } and, from a hanyeong server, { error, code, fields }
  slow = false;
  #asked = "null";
  #answered = "null";
  #open = null; // the AbortController of the request that is under way
  #timer;

  constructor(route, question, changed, request = asJson) {
    Object.assign(this, { route, question, changed, request });
  }

  /** The answer, if it is to the question as it stands now. */
  get current() {
    return this.#answered === JSON.stringify(this.question()) ? this.answer : null;
  }

  /** Send the question after a delay, unless it is the one that was sent last. */
  ask(delay = 0) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), delay);
  }

  retry() {
    this.#asked = null;
    this.ask();
  }

  /** Drop an answer that has become misleading, and ask afresh. */
  reset() {
    this.#open?.abort();
    Object.assign(this, { answer: null, failure: null, slow: false });
    this.retry();
  }

  async #send() {
    const fields = this.question();
    const asked = JSON.stringify(fields);
    if (asked === this.#asked) return;
    this.#asked = asked;
    this.#open?.abort();
    const { signal } = (this.#open = new AbortController());
    const patience = setTimeout(() => signal.aborted || this.#set({ slow: true }), SLOW_MS);
    const outcome = fields && (await call(this.route, { ...this.request(fields), signal }));
    clearTimeout(patience);
    if (signal.aborted) return;
    this.#answered = asked;
    if (TEMPORARY.includes(outcome?.failure?.status)) {
      setTimeout(() => signal.aborted || this.retry(), RETRY_MS);
    }
    this.#set({ answer: null, failure: null, slow: false, ...outcome });
  }

  #set(state) {
    Object.assign(this, state);
    this.changed();
  }
}

function asJson(fields) {
  const headers = { "Content-Type": "application/json" };
  return { method: "POST", headers, body: JSON.stringify(fields) };
}

async function call(route, options) {
  const response = await fetch(route, options).catch(() => null);
  const reply = await response?.json().catch(() => null); // a proxy may answer with a page
  if (response?.ok && reply) return { answer: reply };
  return { failure: { ...reply, status: response?.status ?? 0 } };
}
