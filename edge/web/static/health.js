// The panel that says what to do about the memory. It is worked out only when it is opened.

import { api } from "./api.js";
import { byId, setLines } from "./shared.js";

const map = byId("map");
const tell = (lines) => setLines(byId("findings"), lines);

map.addEventListener("load", () => (map.parentElement.scrollLeft = (map.width - map.parentElement.clientWidth) / 2));
byId("check").addEventListener("click", async () => {
  map.hidden = true;
  tell(["Examining the memory."]);
  byId("health").showModal();
  try {
    const health = await api("GET", "health");
    tell(health.advice);
    map.hidden = !health.map.length;
    map.src = `/api/health/map.svg?${Date.now()}`;
  } catch (error) {
    tell([error.message]);
  }
});
