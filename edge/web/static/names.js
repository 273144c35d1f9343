// Known names, offered while one is typed, and a hint when it differs from one only in spelling.

import { byId } from "./shared.js";

let known = [];
const hints = [];

const tidy = (name) => name.normalize("NFC").trim().replace(/\s+/g, " ");
const bare = (name) => name.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\p{P}\p{Z}\p{Cf}]/gu, "");

/** Return the known name that `typed` probably means, unless it is one itself. */
export function nearName(typed, except) {
  const key = bare(typed);
  if (!key || known.includes(tidy(typed))) return undefined;
  return known.find((name) => name !== except && bare(name) === key);
}

export function setNames(names) {
  known = names;
  byId("names").replaceChildren(...names.map((name) => new Option(name, name)));
  hints.forEach((update) => update());
}

/** Fill a field as if it had been typed in. */
export function setName(input, name) {
  input.value = name;
  input.dispatchEvent(new Event("input"));
}

/** Keep the next lesson with its class, when that is renamed. */
export function followRename(old, name) {
  if (tidy(byId("name").value) === old) setName(byId("name"), name);
}

for (const id of ["name", "right-name"]) {
  const [input, hint] = [byId(id), byId(`${id}-hint`)];
  const update = () => {
    const near = nearName(input.value);
    if (!near) return hint.replaceChildren();
    const use = Object.assign(document.createElement("button"), { type: "button", textContent: "Use that name" });
    use.addEventListener("click", () => {
      setName(input, near);
      input.focus();
    });
    hint.replaceChildren(`“${near}” is already known. `, use);
  };
  hints.push(update);
  input.addEventListener("input", update);
}
