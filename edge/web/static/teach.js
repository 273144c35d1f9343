// Hold to teach, by mouse, touch or keyboard, and every way to cancel.

import { aimedAt, aimFields, usingAim } from "./aim.js";
import { api } from "./api.js";
import { note, running } from "./coach.js";
import { byId } from "./shared.js";

const TAP_MS = 400;
const HOLD_MS = 500;
const TAP_FRAMES = 30;

const [button, cancelButton, name] = ["teach", "cancel", "name"].map(byId);
let mine = null; // this page's lesson, from the press until the first news of its end

async function teach(held) {
  if (mine) return;
  if (!name.value.trim()) {
    note.say("Give the object a name first.", "bad", () => !name.value.trim());
    name.focus();
    return;
  }
  if (aimedAt().looking) return; // or the lesson would be about whatever stands out
  const pressed = performance.now();
  const { promise: released, resolve } = Promise.withResolvers();
  const lesson = (mine = { letGo: () => resolve(performance.now() - pressed < TAP_MS) });
  cancelButton.disabled = false;
  if (!held) lesson.letGo();
  let holding;
  try {
    const { id } = await usingAim(api("POST", "lessons", { name: name.value, hold: true, zone: aimedAt().zone, ...aimFields() }));
    lesson.id = id;
    if (lesson.cancelled) return await api("DELETE", `lessons/${id}`);
    holding = setInterval(() => api("POST", `lessons/${id}/hold`).catch(() => {}), HOLD_MS);
    const tapped = await released;
    // No finish follows a cancel, since it could overtake it on another connection.
    if (lesson.cancelled) return;
    // How the lesson ends, well or badly, comes with the state.
    await api("POST", `lessons/${id}/finish`, { frames: tapped ? TAP_FRAMES : 1 }).catch(() => {});
  } catch (error) {
    note.refuse(error);
  } finally {
    clearInterval(holding);
    if (mine === lesson) mine = null;
  }
}

/** Cancel this page's lesson, even if the server has yet to give it an id; or else `other`. */
function cancel(other) {
  const id = mine ? mine.id : other?.id;
  if (mine) {
    mine.cancelled = true;
    mine.letGo();
  }
  if (id) api("DELETE", `lessons/${id}`).catch((error) => note.refuse(error));
}

export function showTeaching({ lesson }) {
  if (mine?.id && mine.id === lesson?.id && lesson.status !== "teaching") {
    mine.letGo();
    mine = null;
  }
  cancelButton.disabled = !mine && !running;
}

// The pointer that holds the button cannot click, so it cancels by letting go over Cancel.
const overCancel = (event) => document.elementFromPoint(event.clientX, event.clientY) === cancelButton;

button.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  button.setPointerCapture(event.pointerId);
  teach(true);
});
button.addEventListener("mousedown", (event) => name.value.trim() || event.preventDefault()); // the cursor stays in the field
button.addEventListener("pointermove", (event) => cancelButton.classList.toggle("aimed-at", overCancel(event)));
button.addEventListener("pointerup", (event) => overCancel(event) && cancel());
button.addEventListener("lostpointercapture", () => {
  cancelButton.classList.remove("aimed-at");
  mine?.letGo();
});
button.addEventListener("contextmenu", (event) => event.preventDefault());
// Screen readers and switches click with no pointer and no key.
button.addEventListener("click", (event) => event.detail === 0 && !event.pointerType && teach(false));
cancelButton.addEventListener("click", () => cancel(running));
// A second finger makes no click.
cancelButton.addEventListener("pointerdown", (event) => event.isPrimary || cancel());

addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const holds = event.key === "Enter" ? [button, name].includes(event.target) : event.key === " " && event.target === button;
  if (holds) event.preventDefault();
  if (holds && !event.repeat) teach(event.target === button);
  // Escape belongs first to a dialog or a rename, and never to another page's lesson.
  if (event.key === "Escape" && !event.repeat && !event.defaultPrevented && !document.querySelector("dialog[open]")) cancel();
});
addEventListener("keyup", (event) => [" ", "Enter"].includes(event.key) && mine?.letGo());
addEventListener("blur", () => mine?.letGo()); // the key's release would go to another window
