// Lines of text that are taken down as soon as they may have stopped being true.

import { setText } from "./shared.js";

const messages = [];

export class Message {
  #element;
  #resting;
  #said = null;

  /** The element's own text comes back whenever there is nothing to say. */
  constructor(element) {
    this.#element = element;
    this.#resting = element.textContent;
    messages.push(this);
  }

  /** Show `text` for as long as `holds(state)`, and then call `after`. */
  say(text, tone, holds, after) {
    this.clear();
    this.#said = { holds, after, at: performance.now() };
    setText(this.#element, text, tone);
  }

  /** Show a refusal until the server is back, or until whatever caused it may have changed. */
  refuse(error) {
    const situation = (state) => [state.revision, state.lesson?.id, state.lesson?.status, state.camera.lost];
    this.say(error.message, "bad", error.status === 0 ? () => false : unchanged(situation));
  }

  rest(text) {
    this.#resting = text;
    if (!this.#said) this.clear();
  }

  clear() {
    this.#said?.after?.();
    this.#said = null;
    setText(this.#element, this.#resting);
  }

  check(state, askedAt) {
    // A state asked for before the message was said knows nothing of it.
    if (this.#said && askedAt > this.#said.at && !this.#said.holds(state)) this.clear();
  }
}

/** Return a test that holds while `part(state)` is what it was when first tested. */
export function unchanged(part) {
  let first;
  return (state) => {
    const now = JSON.stringify(part(state));
    return now === (first ??= now);
  };
}

export const checkMessages = (state, askedAt) => messages.forEach((each) => each.check(state, askedAt));
