// Asks for the state again and again while the page is in sight, and hands it to each part.

import { showAim } from "./aim.js";
import { address, api, camera } from "./api.js";
import { isSending, showCamera } from "./camera.js";
import { showCameras } from "./cameras.js";
import { showClasses } from "./classes.js";
import { showLesson, showProgress } from "./coach.js";
import "./correct.js";
import { showGestures } from "./gestures.js";
import "./health.js";
import { showHistory } from "./history.js";
import { showLayout } from "./layout.js";
import { checkMessages } from "./messages.js";
import { byId, pause, setLines, setText } from "./shared.js";
import { showTeaching } from "./teach.js";
import { showDisconnected, showView } from "./view.js";

const POLL_MS = 75;
const RETRY_MS = 1000;
const PATIENCE_MS = 4000;

const video = byId("video");
const caution = byId("caution");
let cautionMoved = -Infinity;
let videoFailed = -Infinity;

// A browser allows a host only six connections, so hidden tabs give theirs up.
function playVideo(wanted) {
  if (!wanted) video.removeAttribute("src");
  else if (!video.hasAttribute("src") && performance.now() - videoFailed > RETRY_MS) {
    video.src = address(`/video?at=${Date.now()}`);
  }
}

video.addEventListener("error", () => {
  videoFailed = performance.now();
  playVideo(false);
});

caution.addEventListener("input", () => {
  cautionMoved = performance.now();
  // If this fails, the slider goes back to the true value.
  api("POST", "caution", { caution: caution.valueAsNumber }).catch(() => {});
});

function show(state, askedAt) {
  showAim(state, askedAt);
  for (const part of [showCameras, showCamera, showView, showGestures, showLayout, showLesson, showTeaching, showClasses, showHistory]) part(state);
  if (performance.now() - cautionMoved > RETRY_MS) caution.value = state.caution;
  const fleet = state.broker?.fleet && state.broker.connected ? ` · in the fleet “${state.broker.fleet}”` : "";
  const problems = [...new Set([state.problem, ...state.notices, ...state.layout_problems, state.broker?.problem])].filter(Boolean);
  setText(byId("runtime"), `Running ${state.runtime}${fleet}`);
  setLines(byId("problem"), problems);
  byId("problem").hidden = !problems.length;
}

for (;;) {
  let state;
  const askedAt = performance.now();
  if (!document.hidden) {
    state = await api("GET", "state", undefined, AbortSignal.timeout(PATIENCE_MS)).catch((error) => {
      if (error.status === 401) location.reload(); // the token has changed, and the server asks for it
      if (error.status === 404 && camera !== null) location.replace("/"); // restarted without this camera
      showDisconnected(error.message);
      showProgress(null);
    });
  }
  playVideo(Boolean(state) && !isSending());
  if (state) {
    show(state, askedAt);
    checkMessages(state, askedAt);
  }
  await pause(state ? POLL_MS : document.hidden ? 250 : RETRY_MS);
}
