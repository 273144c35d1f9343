// "No, this is the blue mug."

import { api } from "./api.js";
import { Message, unchanged } from "./messages.js";
import { setName } from "./names.js";
import { byId } from "./shared.js";

const name = byId("right-name");
const message = new Message(byId("corrected"));
let busy = false;

byId("correction").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (busy) return;
  busy = true;
  message.say("Keep it as it is.", "", () => busy);
  try {
    const correction = await api("POST", "corrections", { name: name.value });
    message.say(`Corrected that view to “${correction.name}”.`, "good", unchanged((state) => state.revision));
    setName(name, "");
  } catch (error) {
    message.refuse(error);
  } finally {
    busy = false;
  }
});
name.addEventListener("input", () => name.value && message.clear());
