// The boxes on the picture, and the list of the objects in them.

import { aimedAt, point } from "./aim.js";
import { byId, fromTemplate, keepRows, percent, placeBox, setText } from "./shared.js";

const same = (one, other) => String(one) === String(other);

/** `tag` goes on the main subject's box, which is also drawn while that has no name. */
export function showOutlines({ objects, box, size }, tag) {
  const pointed = aimedAt().box;
  showBox(byId("box"), pointed && !tag ? null : box, size, tag);
  showBox(byId("pointed"), pointed, size, "");

  // Of a picture that is named as a whole, as a gesture is, there is nothing to outline.
  const others = objects.filter((each) => !same(each.box, box) && !same(each.box, [0, 0, ...size]));
  keepRows(byId("outlines"), others, (each) => each.track, () => fromTemplate("outline"), (row, each) => showBox(row, each.box, size, each.label));

  const listed = objects.toSorted((one, other) => one.track - other.track);
  keepRows(byId("objects"), listed, (each) => each.track, makeChip, (row, each) => {
    row.box = each.box;
    setText(row.querySelector("bdi"), each.label);
    setText(row.querySelector("small"), percent(each.score));
  });
}

function showBox(element, box, size, tag) {
  element.hidden = !box;
  if (!box) return;
  placeBox(element, box, size);
  setText(element.firstElementChild, tag);
}

function makeChip() {
  const row = fromTemplate("object");
  row.addEventListener("click", () => point({ box: row.box }));
  return row;
}
