// With `--camera browser`, this page's own camera, sent to the device frame by frame.

import { api } from "./api.js";
import { byId, pause, setText } from "./shared.js";

const FRAME_MS = 1000 / 15;
const LONGEST_SIDE = 960;
const PATIENCE_MS = 4000;
const RELOAD_MS = 3000; // by when the device has missed the frames of this page before a reload
const CAUSES = {
  NotAllowedError: "The browser may not use the camera. Allow it in the site's settings, then press Use this camera.",
  NotFoundError: "This browser has no camera. Plug one in, or open the page on a device that has one.",
  OverconstrainedError: "The camera chosen before is gone. Choose another, or press Use this camera.",
  NotReadableError: "The camera did not start. Close any other program that uses it.",
};
const INSECURE = "A browser gives its camera only to localhost or HTTPS. Start edge-learn with --certificate.";

const [video, device, button] = ["own-video", "device", "share"].map(byId);
const canvas = document.createElement("canvas");
const sender = crypto.getRandomValues(new Uint32Array(2)).join("-");
let session = null; // from asking for the camera until it is stopped
let trouble = "";
let firstSeen, wasLost;
let tried = false;
let refused = false;

export const isSending = () => Boolean(session?.stream);

export function showCamera({ camera }) {
  byId("own-camera").hidden = !camera.browser;
  if (!camera.browser) {
    if (session) stop();
    return;
  }
  if (firstSeen === undefined) {
    firstSeen = performance.now();
    listDevices();
  }
  // A refusal is about the camera as it was then, and goes when frames come from elsewhere or cease.
  if (camera.lost !== wasLost && (!camera.lost || refused)) trouble = "";
  wasLost = camera.lost;
  // Unasked, it starts only as the page opens, and only if no other page is the camera.
  if (!tried && camera.lost && performance.now() - firstSeen < RELOAD_MS) start(false);
  setText(button, session ? "Stop camera" : "Use this camera");
}

/** Say why no frames come, if this page knows. */
export function cameraTrouble({ lost, browser }) {
  if (!browser || !lost) return browser ? trouble : "";
  if (session) return session.stream ? "" : "Allow the browser to use the camera.";
  return trouble || "Press Use this camera, here or on another device.";
}

async function start(takeOver, deviceId) {
  stop();
  tried = true;
  if (!navigator.mediaDevices) return stop(INSECURE);
  const mine = (session = {});
  const wanted = deviceId || localStorage.getItem("camera");
  const which = wanted ? { deviceId: { exact: wanted } } : { facingMode: "environment" };
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480, ...which } });
    const [track] = stream.getVideoTracks();
    if (session !== mine) return track.stop();
    video.srcObject = mine.stream = stream;
    video.hidden = false;
    track.addEventListener("ended", () => session === mine && stop("The camera was unplugged or switched off."));
    if (deviceId) localStorage.setItem("camera", deviceId);
    await Promise.all([video.play(), listDevices()]);
    await send(mine, track, takeOver);
  } catch (error) {
    if (session !== mine) return;
    if (error.name === "OverconstrainedError") localStorage.removeItem("camera");
    stop(CAUSES[error.name] ?? error.message);
    refused = Boolean(error.status);
  }
}

function stop(reason = "") {
  session?.stream?.getTracks().forEach((track) => track.stop());
  session = video.srcObject = null;
  video.hidden = true;
  trouble = reason;
  refused = false;
}

/** One frame at a time, so that a slow link lowers the rate and builds no queue. */
async function send(mine, track, takeOver) {
  while (session === mine) {
    const due = pause(FRAME_MS);
    // A locked phone leaves its last picture standing, which must not pass for new frames.
    if (!track.muted && !video.paused && video.videoWidth) {
      try {
        const path = `camera?sender=${sender}&take_over=${takeOver}`;
        await api("POST", path, grab(), AbortSignal.timeout(PATIENCE_MS));
        takeOver = false;
      } catch (error) {
        if (error.status !== 0) throw error; // with no answer it goes on, and outlasts a restart
        await pause(500);
      }
    }
    await due;
  }
}

function grab() {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
  canvas.width = Math.round(scale * video.videoWidth);
  canvas.height = Math.round(scale * video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  // Not toBlob, which waits until the browser is idle, and took four times as long on a busy one.
  const bytes = atob(canvas.toDataURL("image/jpeg", 0.9).split(",")[1]);
  return new Blob([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))]);
}

async function listDevices() {
  const all = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  // Until the camera is allowed, a browser gives neither ids nor names.
  const cameras = all.filter(({ kind, deviceId }) => kind === "videoinput" && deviceId);
  const chosen = session?.stream?.getVideoTracks()[0].getSettings().deviceId ?? localStorage.getItem("camera");
  const options = cameras.map(({ label, deviceId }, place) => new Option(label || `Camera ${place + 1}`, deviceId, false, deviceId === chosen));
  device.replaceChildren(...(options.length ? options : [new Option("This browser's camera", "")]));
}

button.addEventListener("click", () => (session ? stop() : start(true, device.value)));
device.addEventListener("change", () => start(true, device.value));
navigator.mediaDevices?.addEventListener("devicechange", listDevices);
document.addEventListener("visibilitychange", () => isSending() && video.play().catch(() => {}));
