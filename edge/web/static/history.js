// Undo.

import { edit } from "./edits.js";
import { byId } from "./shared.js";

export function showHistory({ lesson }) {
  byId("undo").disabled = lesson?.status === "teaching";
}

byId("undo").addEventListener("click", () => edit("undo", undefined, ({ undone }) => `Undid ${undone}.`));
