// What the next lesson or correction is about: whatever is shown, an object pointed at, or a zone.

import { address, api } from "./api.js";
import { note } from "./coach.js";
import { Message } from "./messages.js";
import { byId, setText } from "./shared.js";

const NOTICE_MS = 5000;

const notice = new Message(byId("aim-notice"));
let aim = {}; // one of {}, {looking}, {pointed, label, box, since}, {zone} and {drawing}
let busy = 0;

export const aimedAt = () => aim;

/** The fields that tell the server of an object pointed at. */
export const aimFields = () => (aim.pointed ? { pointed: aim.pointed } : {});

export function setAim(next) {
  if (aim.pointed) release(aim.pointed);
  aim = next;
  notice.clear();
  show();
}

export function tellAim(text, tone) {
  const until = performance.now() + NOTICE_MS;
  notice.say(text, tone, () => performance.now() < until);
}

/** Have the device follow what is at `{point}` or in `{box}`. */
export async function point(place) {
  const mine = { looking: true, box: place.box };
  setAim(mine);
  try {
    const { id, label, box } = await api("POST", "pointed", place);
    if (aim !== mine) return release(id);
    setAim({ pointed: id, label, box, since: performance.now() });
    // On a phone, the keyboard would cover the picture before the box has been checked.
    if (!label && matchMedia("(pointer: fine)").matches) byId("name").select();
  } catch (error) {
    if (aim !== mine) return;
    setAim({});
    tellAim(error.message, "bad");
  }
}

export function showAim({ pointed, lesson, layout }, askedAt) {
  if (aim.zone && !Object.hasOwn(layout.zones, aim.zone)) setAim({});
  if (!aim.pointed || askedAt < aim.since) return;
  if (pointed?.id === aim.pointed) aim.box = pointed.box;
  else {
    aim = {};
    if (lesson?.status !== "teaching" && !busy) tellAim("It is no longer followed. Point at it again.", "");
  }
  show();
}

/** While `request` runs, the pointer may go without a word, since the request takes it over. */
export async function usingAim(request) {
  busy += 1;
  try {
    const answer = await request;
    if (aim.pointed) aim = {};
    return answer;
  } finally {
    busy -= 1;
    show();
  }
}

const release = (id) => api("DELETE", `pointed/${id}`).catch(() => {});

function words({ looking, pointed, label, box, zone, drawing }) {
  if (drawing) return drawing === "zone" ? "Drag a box over the zone." : "Drag from one end of the line to the other.";
  if (zone) return `Name a state of “${zone}”, and teach it.`;
  if (looking) return "Looking…";
  if (!pointed) return "Tap an object, or drag a box.";
  if (!box) return "It is out of view.";
  return label ? `Taken for “${label}”.` : "Name it, and teach it.";
}

function show() {
  const idle = !Object.keys(aim).length;
  setText(byId("aim-text"), words(aim));
  const title = aim.zone ? `Teach a state of “${aim.zone}”` : aim.pointed ? "Teach the object pointed at" : "Teach an object";
  setText(byId("teach-title"), title);
  byId("name").placeholder = aim.zone ? "Its state now, such as open" : "Its name, such as mug";
  note.rest(`${aim.zone ? "Keep the zone as it is" : "Move and turn the object"} while you hold. A tap teaches 30 frames.`);
  byId("draw-zone").hidden = byId("draw-line").hidden = !idle;
  byId("put-right").hidden = byId("deny").hidden = !aim.label;
  byId("unaim").hidden = idle;
}

byId("unaim").addEventListener("click", () => setAim({}));
addEventListener("pagehide", () => aim.pointed && fetch(address(`/api/pointed/${aim.pointed}`), { method: "DELETE", keepalive: true }));
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented && !document.querySelector("dialog[open]")) setAim({});
});
show();
