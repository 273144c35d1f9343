// The list of known objects, with rename and forget.

import { edit, edited } from "./edits.js";
import { followRename, nearName, setNames } from "./names.js";
import { byId, counted, fromTemplate, setText } from "./shared.js";

const list = byId("classes");
const rows = new Map(); // kept between updates, so that a name being typed survives them
let shown;

export function showClasses({ classes, objects }) {
  const news = JSON.stringify(classes);
  if (news !== shown) {
    shown = news;
    update(classes);
  }
  const inView = new Set(objects.map((each) => each.label));
  for (const [name, row] of rows) row.classList.toggle("announced", inView.has(name));
}

function update(classes) {
  const names = new Set(classes.map((known) => known.name));
  for (const [name, row] of rows) {
    if (!names.has(name) && rows.delete(name)) row.remove();
  }
  classes.forEach(({ name, frames, lessons }, place) => {
    if (!rows.has(name)) rows.set(name, makeRow(name));
    const row = rows.get(name);
    setText(row.querySelector("small"), `${counted(frames, "frame")} · ${counted(lessons, "lesson")}`);
    if (list.children[place] !== row) list.insertBefore(row, list.children[place]);
  });
  setNames([...names]);
  setText(byId("count"), String(classes.length || ""));
  byId("no-classes").hidden = classes.length > 0;
}

function makeRow(name) {
  const row = fromTemplate("class");
  const [about, input, rename, forget] = row.children;
  about.firstElementChild.textContent = about.title = name;

  function editing(on) {
    about.hidden = on;
    input.hidden = !on;
    input.value = name;
    rename.textContent = on ? "Save" : "Rename";
    rename.ariaLabel = on ? "Save" : `Rename ${name}`;
    forget.textContent = on ? "Keep" : "Forget";
    forget.ariaLabel = on ? "Keep the name" : `Forget ${name}`;
    if (on) {
      input.focus();
      input.select();
    }
  }

  async function save() {
    const typed = input.value.trim();
    if (typed !== name) {
      if (!(await edit("rename", { old: name, new: typed }, () => `Renamed “${name}” to “${typed}”.`))) return;
      followRename(name, typed);
    }
    editing(false);
  }

  editing(false);
  rename.addEventListener("click", (event) => {
    const doubleClicked = event.detail > 1 && input.value === name;
    if (input.hidden || doubleClicked) editing(true);
    else save();
  });
  forget.addEventListener("click", () => (input.hidden ? edit("forget", { name }, () => `Forgot “${name}”.`) : editing(false)));
  input.addEventListener("input", () => {
    const near = nearName(input.value, name);
    if (near) edited.say(`“${near}” is already known.`, "", () => !input.hidden && nearName(input.value, name) === near);
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") save();
    if (event.key === "Escape") {
      event.preventDefault();
      editing(false);
    }
  });
  return row;
}
