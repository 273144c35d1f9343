// The choice among the device's cameras. A page is about one, which its address names.

import { byId, keepRows, setText } from "./shared.js";

const choice = byId("cameras");

export function showCameras({ camera, cameras }) {
  choice.hidden = cameras.length < 2;
  keepRows(choice, cameras, ({ name }) => name, ({ name }) => new Option("", name, false, name === camera.name), (option, { name, lost }) => {
    setText(option, lost ? `${name} (lost)` : name);
  });
}

choice.addEventListener("change", () => location.replace(`/?${new URLSearchParams({ camera: choice.value })}`));
