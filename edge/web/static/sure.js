// The question before anything that cannot be taken back.

import { byId, setText } from "./shared.js";

const dialog = byId("sure");
let confirmed;

export function ask(question, word, action) {
  setText(byId("sure-question"), question);
  setText(byId("sure-action"), word);
  confirmed = action;
  dialog.returnValue = "";
  dialog.showModal();
}

dialog.addEventListener("close", () => dialog.returnValue && confirmed());
