// "No, this is the blue mug", and "not this".

import { aimedAt, aimFields, tellAim, usingAim } from "./aim.js";
import { api } from "./api.js";
import { Message, unchanged } from "./messages.js";
import { setName } from "./names.js";
import { byId } from "./shared.js";

const name = byId("right-name");
const message = new Message(byId("corrected"));
let busy = false;

/** Resolves to the stored correction, or to nothing if another is under way. */
async function send(route, className) {
  if (busy) return undefined;
  busy = true;
  message.say("Keep it as it is.", "", () => busy);
  try {
    return await usingAim(api("POST", route, { name: className, ...aimFields() }));
  } finally {
    busy = false;
  }
}

byId("correction").addEventListener("submit", async (event) => {
  event.preventDefault();
  const correction = await send("corrections", name.value).catch((error) => message.refuse(error));
  if (!correction) return;
  message.say(`Corrected that view to “${correction.name}”.`, "good", unchanged((state) => state.revision));
  setName(name, "");
});
byId("deny").addEventListener("click", async () => {
  const denial = await send("denials", aimedAt().label).catch((error) => tellAim(error.message, "bad"));
  if (denial) tellAim(`Learned that this is not “${denial.name}”.`, "good");
});
byId("put-right").addEventListener("click", () => name.focus());
name.addEventListener("input", () => name.value && message.clear());
