const RETRY_MS = 1500;

/**
 * Keeps an answer up to date with a question that keeps changing.
 *
 * One request is open at a time, so answers cannot cross, and a quick typist cannot fill the
 * server's queue. `question()` gives the fields to post, or null. `show()` reads the state.
 */
export class Asker {
  answer = null;
  failure = null; // { status, error }; the status is 0 if the server was not reached
  busy = false;
  #answered = "null";
  #timer;

  constructor(route, question, show) {
    Object.assign(this, { route, question, show });
  }

  /** The answer, if it is to the question as it stands now. */
  get current() {
    return this.#answered === JSON.stringify(this.question()) ? this.answer : null;
  }

  ask(delay = 0) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), delay);
  }

  /** Drop an answer that has become misleading, and ask afresh. */
  reset() {
    this.answer = this.failure = this.#answered = null;
    this.show();
    this.ask();
  }

  async #send() {
    const body = JSON.stringify(this.question());
    if (this.busy || body === this.#answered) return;
    let outcome = { answer: null, failure: null };
    if (body !== "null") {
      this.busy = true;
      this.show();
      outcome = await post(this.route, body);
      this.busy = false;
    }
    if (body !== JSON.stringify(this.question())) {
      this.ask(); // the question changed meanwhile
    } else {
      const temporary = [0, 429].includes(outcome.failure?.status);
      Object.assign(this, outcome);
      this.#answered = temporary ? null : body;
      if (temporary) this.ask(RETRY_MS);
    }
    this.show();
  }
}

async function post(route, body) {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(route, { method: "POST", headers, body });
    const reply = await response.json();
    if (response.ok) return { answer: reply, failure: null };
    return { answer: null, failure: { status: response.status, error: reply.error } };
  } catch {
    return { answer: null, failure: { status: 0 } };
  }
}
