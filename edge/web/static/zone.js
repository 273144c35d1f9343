// A zone's settings: which classes are its states, and how many of each it expects.

import { api } from "./api.js";
import { Message } from "./messages.js";
import { byId, fromTemplate, setText } from "./shared.js";

const [dialog, list] = ["zone-settings", "zone-classes"].map(byId);
const refusal = new Message(byId("zone-refusal"));
let zone, expectedAtFirst;

const rows = () => [...list.children].map((row) => [row.key, ...row.querySelectorAll("input")]);
const expected = () => rows().filter(([, , count]) => count.value !== "").map(([name, , count]) => [name, count.valueAsNumber]);

function fill(counts) {
  for (const [name, , count] of rows()) count.value = Object.hasOwn(counts, name) ? counts[name] : "";
}

/** `latest()` gives the zone with what it holds now. */
export function setUpZone(latest, classes) {
  zone = latest;
  const { name, states = [], expect = {}, counts } = zone();
  const names = new Set([...states, ...Object.keys(expect), ...Object.keys(counts), ...classes]);
  list.replaceChildren(...[...names].map((each) => makeRow(each, states.includes(each))));
  fill(expect);
  expectedAtFirst = JSON.stringify(expected());
  setText(byId("zone-title"), `The zone “${name}”`);
  refusal.clear();
  dialog.showModal();
}

function makeRow(name, isState) {
  const row = Object.assign(fromTemplate("zone-class"), { key: name });
  const [state, count] = row.querySelectorAll("input");
  row.querySelector("bdi").textContent = name;
  Object.assign(state, { checked: isState, ariaLabel: `${name} is a state` });
  count.ariaLabel = `How many of ${name} to expect`;
  return row;
}

byId("zone-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = { name: zone().name, states: rows().filter(([, state]) => state.checked).map(([name]) => name) };
  // Left alone, a zone that the file expects to be empty stays so.
  if (JSON.stringify(expected()) !== expectedAtFirst) body.expect = expected().length ? Object.fromEntries(expected()) : null;
  await api("POST", "zones", body).then(() => dialog.close(), (error) => refusal.refuse(error));
});
byId("zone-copy").addEventListener("click", () => fill(zone().counts));
byId("zone-cancel").addEventListener("click", () => dialog.close());
