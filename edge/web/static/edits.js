// Changes to the memory, one at a time.

import { api } from "./api.js";
import { Message, unchanged } from "./messages.js";
import { byId } from "./shared.js";

const SETTLE_MS = 600;

const card = byId("known");
export const edited = new Message(byId("edited"));
let busy = false;

/** Make a change and say `told(answer)` until the next. Resolves to the answer, if it was made. */
export async function edit(action, body, told) {
  if (busy) return undefined;
  setBusy(true);
  let answer;
  try {
    answer = await api("POST", action, body);
    edited.say(told(answer), "", unchanged((state) => state.revision));
  } catch (error) {
    edited.refuse(error);
  }
  // Rows move, and Undo takes on another meaning, under a finger that is about to tap again.
  setTimeout(setBusy, answer ? SETTLE_MS : 0, false);
  return answer;
}

function setBusy(now) {
  busy = now;
  card.ariaDisabled = now ? "true" : null;
}

card.addEventListener("click", (event) => busy && event.stopPropagation(), { capture: true });
// A held Enter would press a button again and again.
card.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
