// The name in large type and the confidence bars.

import { cameraTrouble } from "./camera.js";
import { showOutlines } from "./outlines.js";
import { byId, fromTemplate, percent, setText } from "./shared.js";

const bars = Array.from({ length: 3 }, () => byId("bars").appendChild(fromTemplate("bar")));
showBars([]);

export function showView(state) {
  const [mode, label, detail] = verdict(state);
  const tag = mode === "named" || mode === "teaching" ? label : "";
  const rate = state.camera.lost ? "no frames" : `${Math.round(state.fps)} frames/s`;
  headline(mode, label, detail);
  setText(byId("source"), state.cameras.length > 1 ? rate : `${state.camera.name} · ${rate}`);
  const retrying = state.camera.lost && !state.camera.browser;
  setText(byId("trouble"), retrying ? "Trying the camera again until it answers." : cameraTrouble(state.camera));
  if (state.size) byId("view").style.setProperty("--ratio", state.size[0] / state.size[1]);
  showOutlines(state, tag);
  showBars(state.ranking, state.label);
}

export function showDisconnected(reason) {
  headline("lost", "disconnected", "");
  setText(byId("trouble"), reason);
  setText(byId("source"), "Trying to reconnect");
  showOutlines({ objects: [], box: null, size: [1, 1] }, "");
  showBars([]);
}

function verdict({ camera, lesson, label, best, score, unsure, objects, classes }) {
  if (camera.lost) return camera.browser ? ["waiting", "no camera", ""] : ["lost", "camera lost", ""];
  if (lesson?.status === "teaching") {
    if (lesson.denial) return ["teaching", `not ${lesson.name}`, "Keep it as it is"];
    if (lesson.zone) return ["teaching", lesson.name, "Keep the zone in this state"];
    return ["teaching", lesson.name, lesson.correction ? "Keep it as it is" : "Move it and turn it"];
  }
  const more = objects.length > 1 ? ` · and ${objects.length - 1} more` : "";
  if (label !== null) return ["named", label, `${percent(score)} confident${more}`];
  if (unsure) return ["unknown", "unknown", `Not sure enough: ${percent(score)} ${best}`];
  return ["unknown", "unknown", classes.length ? "Nothing it knows" : "Nothing taught yet"];
}

function headline(mode, label, detail) {
  document.body.dataset.mode = mode;
  setText(byId("label"), label);
  setText(byId("detail"), detail);
}

function showBars(ranking, label) {
  bars.forEach((bar, place) => {
    const match = ranking[place];
    bar.hidden = !match;
    if (!match) return;
    bar.classList.toggle("announced", match.name === label);
    setText(bar.querySelector("bdi"), match.name);
    setText(bar.querySelector(".percent"), percent(match.score));
    bar.querySelector(".fill").style.width = percent(match.score);
  });
}
