// The video's box, the name in large type and the confidence bars.

import { cameraTrouble } from "./camera.js";
import { byId, fromTemplate, setText } from "./shared.js";

const percent = (fraction) => `${Math.round(100 * fraction)}%`;
const bars = Array.from({ length: 3 }, () => byId("bars").appendChild(fromTemplate("bar")));
showBars([]);

export function showView(state) {
  const [mode, label, detail] = verdict(state);
  const tag = mode === "named" || mode === "teaching" ? label : "";
  const rate = state.camera.lost ? "no frames" : `${Math.round(state.fps)} frames/s`;
  headline(mode, label, detail);
  setText(byId("source"), `${state.camera.name} · ${rate}`);
  const retrying = state.camera.lost && !state.camera.browser;
  setText(byId("trouble"), retrying ? "Trying the camera again until it answers." : cameraTrouble(state.camera));
  if (state.size) byId("view").style.setProperty("--ratio", state.size[0] / state.size[1]);
  showBox(state.box, state.size, tag);
  showBars(state.ranking, state.label);
}

export function showDisconnected(reason) {
  headline("lost", "disconnected", "");
  setText(byId("trouble"), reason);
  setText(byId("source"), "Trying to reconnect");
  showBox(null);
  showBars([]);
}

function verdict({ camera, lesson, label, score, classes }) {
  if (camera.lost) return camera.browser ? ["waiting", "no camera", ""] : ["lost", "camera lost", ""];
  if (lesson?.status === "teaching") {
    return ["teaching", lesson.name, lesson.correction ? "Keep it as it is" : "Move it and turn it"];
  }
  if (label !== null) return ["named", label, `${percent(score)} confident`];
  return ["unknown", "unknown", classes.length ? "Nothing it knows" : "Nothing taught yet"];
}

function headline(mode, label, detail) {
  document.body.dataset.mode = mode;
  setText(byId("label"), label);
  setText(byId("detail"), detail);
}

function showBox(box, size, tag) {
  byId("box").hidden = !box;
  if (!box) return;
  const [[x0, y0, x1, y1], [width, height]] = [box, size];
  const margins = [y0 / height, 1 - x1 / width, 1 - y1 / height, x0 / width];
  byId("box").style.inset = margins.map((margin) => `${100 * margin}%`).join(" ");
  setText(byId("tag"), tag);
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
