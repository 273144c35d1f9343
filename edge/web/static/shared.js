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
