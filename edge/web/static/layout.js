// Zones and lines: drawn on the picture, listed with what they find, added and removed.

import { aimedAt, setAim, tellAim } from "./aim.js";
import { address, api } from "./api.js";
import { Message } from "./messages.js";
import { byId, fromTemplate, keepRows, placeBox, placeLine, setText } from "./shared.js";
import { ask } from "./sure.js";
import { setUpZone } from "./zone.js";

const [dialog, nameField] = ["drawing", "drawing-name"].map(byId);
const refusal = new Message(byId("drawing-refusal"));
let drawn;
let known = [];
let justDrawn = false;
let taken = { zones: {}, lines: {} };

const listed = (counts) => Object.entries(counts ?? {}).map(([name, count]) => `${count} ${name}`).join(", ");
const named = (parts, found) => Object.entries(parts).map(([name, part]) => ({ ...part, ...found(name), name }));
const key = ({ name }) => name;

export function showLayout({ layout, zones, lines, size, classes, camera, lesson }) {
  [taken, known] = [layout, classes];
  const paused = camera.lost || lesson?.status === "teaching";
  const allZones = named(layout.zones, (name) => zones[name]);
  const allLines = named(layout.lines, (name) => ({ totals: lines[name] }));
  byId("layout").hidden = !allZones.length && !allLines.length;
  byId("totals").hidden = !allLines.length;

  keepRows(byId("zone-marks"), size ? allZones : [], key, () => fromTemplate("zone-mark"), (mark, zone) => {
    placeBox(mark, zone.box, size);
    mark.classList.toggle("aimed-at", zone.name === aimedAt().zone);
    mark.classList.toggle("amiss", Boolean(amiss(zone)));
    setText(mark.firstElementChild, [zone.name, amiss(zone) || (zone.label ?? listed(zone.counts))].filter(Boolean).join(": "));
  });
  keepRows(byId("line-marks"), size ? allLines : [], key, () => fromTemplate("line-mark"), (mark, line) => {
    placeLine(mark, line.from, line.to, size);
    setText(mark.firstElementChild, `${line.name}: ${Object.values(line.totals ?? {}).reduce((sum, count) => sum + count, 0)}`);
  });
  keepRows(byId("zones"), allZones, key, makeZone, (row, zone) => {
    row.zone = zone;
    const state = zone.states ? (zone.label ?? "state unknown") : "";
    const found = [state, listed(zone.counts), amiss(zone)].filter(Boolean).join(" · ");
    setText(row.querySelector("small"), paused ? "Not watched now" : found || "Nothing it knows", amiss(zone) ? "bad" : "");
  });
  keepRows(byId("lines"), allLines, key, makeLine, (row, line) => setText(row.querySelector("small"), listed(line.totals) || "Nothing has crossed"));
  if (justDrawn && !byId("layout").hidden) {
    justDrawn = false;
    byId("layout").scrollIntoView({ block: "nearest" });
  }
}

function amiss({ missing, extra }) {
  return [listed(missing) && `missing ${listed(missing)}`, listed(extra) && `extra ${listed(extra)}`].filter(Boolean).join(", ");
}

const change = (route, body) => api("POST", route, body).catch((error) => tellAim(error.message, "bad"));

function makeRow(template, name, ...actions) {
  const row = fromTemplate(template);
  row.querySelector("bdi").textContent = name;
  row.querySelectorAll("button").forEach((button, place) => button.addEventListener("click", () => actions[place](row)));
  return row;
}

function makeZone({ name }) {
  const teach = () => {
    setAim({ zone: name });
    byId("name").focus();
    byId("name").select();
  };
  const setUp = (row) => setUpZone(() => row.zone, known.map(key));
  const remove = () => ask(`Remove the zone “${name}”? Its states stay among the known objects.`, "Remove", () => change("zones/remove", { name }));
  return makeRow("zone", name, teach, setUp, remove);
}

function makeLine({ name }) {
  const reset = () => ask(`Set the totals of “${name}” to zero?`, "Reset", () => change("lines/reset", { name }));
  const remove = () => ask(`Remove the line “${name}” and its totals?`, "Remove", () => change("lines/remove", { name }));
  return makeRow("line", name, reset, remove);
}

export function nameDrawing(kind, shape) {
  drawn = { kind, shape };
  setText(byId("drawing-title"), `Name the ${kind}`);
  nameField.value = "";
  nameField.dispatchEvent(new Event("input"));
  dialog.showModal();
}

nameField.addEventListener("input", () => {
  refusal.clear();
  const known = Object.hasOwn(taken[`${drawn.kind}s`], nameField.value.trim());
  setText(byId("drawing-save"), known ? "Move it here" : "Save");
});
byId("drawing-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await api("POST", `${drawn.kind}s`, { name: nameField.value, ...drawn.shape });
    dialog.close();
    justDrawn = true;
  } catch (error) {
    refusal.refuse(error);
  }
});
byId("totals").href = address("/api/lines.csv");
byId("drawing-cancel").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => setAim({}));
for (const drawing of ["zone", "line"]) byId(`draw-${drawing}`).addEventListener("click", () => setAim({ drawing }));
