// Undo and redo, which name the change that they mean, and the list of what was removed.

import { edit } from "./edits.js";
import { byId, counted, fromTemplate, setText } from "./shared.js";
import { ask } from "./sure.js";

const STEPS = [
  ["undo", "Undo", ({ undone }) => `Undid ${undone}.`],
  ["redo", "Redo", ({ redone }) => `Redid ${redone}.`],
];
const next = {};
let shown;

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
    const purge = () => edit("purge", { name }, () => `Erased “${name}” for good.`);
    ask(`Erase what was removed of “${name}”? Nothing brings it back.`, "Erase for good", purge);
  });
  return row;
}

for (const [step, , told] of STEPS) {
  byId(step).addEventListener("click", () => edit(step, { change: next[step].id }, told));
}
