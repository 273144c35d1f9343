// Taps and drags on the picture, in the pixels of the camera.

import { aimedAt, point } from "./aim.js";
import { nameDrawing } from "./layout.js";
import { byId, placeBox, placeLine } from "./shared.js";

const DRAG_PX = 10;

const [picture, band, ray] = ["picture", "band", "ray"].map(byId);
let size = null;
let start = null;

export function showGestures(state) {
  size = state.camera.lost || state.lesson?.status === "teaching" ? null : state.size;
}

function place({ clientX, clientY }) {
  const { x, y, width, height } = picture.getBoundingClientRect();
  const shares = [(clientX - x) / width, (clientY - y) / height];
  return shares.map((share, axis) => Math.round(size[axis] * Math.min(Math.max(share, 0), 1)));
}

const dragged = (event) => Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG_PX;
const boxOf = ([x0, y0], [x1, y1]) => [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];

picture.addEventListener("pointerdown", (event) => {
  if (!size || event.button !== 0 || !event.isPrimary) return;
  event.preventDefault();
  picture.setPointerCapture(event.pointerId);
  start = event;
});

picture.addEventListener("pointermove", (event) => {
  if (!size || event.pointerId !== start?.pointerId || !dragged(event)) return;
  const ends = [place(start), place(event)];
  if (aimedAt().drawing === "line") placeLine(ray, ...ends, size);
  else placeBox(band, boxOf(...ends), size);
  (aimedAt().drawing === "line" ? ray : band).hidden = false;
});

picture.addEventListener("pointerup", (event) => {
  if (!size || event.pointerId !== start?.pointerId) return;
  const [from, to, { drawing }] = [place(start), place(event), aimedAt()];
  if (!drawing) point(dragged(event) ? { box: boxOf(from, to) } : { point: to });
  else if (dragged(event)) nameDrawing(drawing, drawing === "line" ? { from, to } : { box: boxOf(from, to) });
});

picture.addEventListener("lostpointercapture", () => {
  start = null;
  band.hidden = ray.hidden = true;
});
