// Text from users reaches the page only through textContent and value, never as markup.

export const byId = (id) => document.getElementById(id);
export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const listItems = (lines) =>
  lines.map((line) => Object.assign(document.createElement("li"), { textContent: line }));

/** Leave unchanged text alone, so that screen readers do not repeat it. */
export function setText(element, text, tone = "") {
  if (element.textContent !== text) element.textContent = text;
  element.dataset.tone = tone;
}

export function setLines(list, lines) {
  const shown = [...list.children].map((item) => item.textContent);
  if (JSON.stringify(shown) !== JSON.stringify(lines)) list.replaceChildren(...listItems(lines));
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;

/** Give `list` a row for each item, in order. A row stays the same element while its key does. */
export function keepRows(list, items, keyOf, make, update) {
  const wanted = new Set(items.map(keyOf));
  for (const row of [...list.children]) if (!wanted.has(row.key)) row.remove();
  const rows = new Map([...list.children].map((row) => [row.key, row]));
  items.forEach((item, place) => {
    const row = rows.get(keyOf(item)) ?? Object.assign(make(item), { key: keyOf(item) });
    update(row, item);
    if (list.children[place] !== row) list.insertBefore(row, list.children[place]);
  });
}

export function placeBox(element, [x0, y0, x1, y1], [width, height]) {
  const margins = [y0 / height, 1 - x1 / width, 1 - y1 / height, x0 / width];
  element.style.inset = margins.map((margin) => `${100 * margin}%`).join(" ");
}

export function placeLine({ style }, [x0, y0], [x1, y1], [width, height]) {
  style.left = `${(100 * x0) / width}%`;
  style.top = `${(100 * y0) / height}%`;
  style.width = `${(100 * Math.hypot(x1 - x0, y1 - y0)) / width}%`;
  style.setProperty("--angle", `${Math.atan2(y1 - y0, x1 - x0)}rad`);
}
