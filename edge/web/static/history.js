// Undo and redo, which name the change that they mean, and the list of what was removed.

import { edit } from "./edits.js";
import { byId, counted, fromTemplate, setText } from "./shared.js";

const STEPS = [
  ["undo", "Undo", ({ undone }) => `Undid ${undone}.`],
  ["redo", "Redo", ({ redone }) => `Redid ${redone}.`],
];
const dialog = byId("erasing");
const next = {};
let shown, toErase;

export function showHistory(state) {
  for (const [step, word] of STEPS) {
    const [button, change] = [byId(step), (next[step] = state[step])];
    button.title = change ? `${word} ${change.description}` : "";
    setText(button, button.title || word);
    button.disabled = !change || state.lesson?.status === "teaching";
  }
  const news = JSON.stringify(state.removed);
  if (news === shown) return;
  shown = news;
  byId("removed").replaceChildren(...state.removed.map(makeRow));
  setText(byId("removed-count"), String(state.removed.length));
  byId("bin").hidden = !state.removed.length;
}

function makeRow({ name, lessons, time }) {
  const row = fromTemplate("removed-class");
  const [about, restore, erase] = row.children;
  const when = new Date(1000 * time).toLocaleDateString(undefined, { day: "numeric", month: "short" });
  about.firstElementChild.textContent = about.title = name;
  about.lastElementChild.textContent = `${counted(lessons, "lesson")} · ${when}`;
  restore.ariaLabel = `Restore ${name}`;
  erase.ariaLabel = `Erase ${name}`;
  restore.addEventListener("click", () => edit("restore", { name }, () => `Restored “${name}”.`));
  erase.addEventListener("click", () => {
    toErase = name;
    setText(byId("erasing-question"), `Erase what was removed of “${name}”? Nothing brings it back.`);
    dialog.returnValue = "";
    dialog.showModal();
  });
  return row;
}

dialog.addEventListener("close", () => {
  if (dialog.returnValue) edit("purge", { name: toErase }, () => `Erased “${toErase}” for good.`);
});
for (const [step, , told] of STEPS) {
  byId(step).addEventListener("click", () => edit(step, { change: next[step].id }, told));
}
