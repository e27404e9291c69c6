// The header: the dataset picker, the range and how many days are charted.

import { element, find } from "./dom.js";
import { changeView } from "./view.js";

const [dataset, from, to, show, clear] = ["#dataset", "#from", "#to", "#show", "#clear"].map(
  (selector) => find(selector),
);
const NO_RANGE = { from: null, to: null };
let written = {};

dataset.addEventListener("change", () => changeView({ dataset: dataset.value, ...NO_RANGE }));
show.addEventListener("change", () => changeView({ show: show.value }));
clear.addEventListener("click", () => changeView(NO_RANGE));
for (const input of [from, to]) {
  input.addEventListener("change", () => {
    if (!from.validity.valid || !to.validity.valid) return; // still being typed
    find("#bad-range").hidden = from.value <= to.value;
    if (from.value <= to.value) changeView({ from: from.value, to: to.value });
  });
}

/** Only what has changed is written, so that an update does not disturb typing or an open menu. */
export function showControls({ view, names, invented, range }) {
  const options = [...new Set([...names, view.dataset])];
  const now = { options: JSON.stringify(options), range: JSON.stringify(range) };
  if (now.options !== written.options) {
    const label = (name) => (invented.includes(name) ? `${name} (invented)` : name);
    dataset.replaceChildren(...options.map((value) => element("option", { value }, label(value))));
  }
  if (range && now.range !== written.range) {
    if (from.value !== range.from) from.value = range.from;
    if (to.value !== range.to) to.value = range.to;
    find("#bad-range").hidden = true;
  }
  written = now;
  dataset.value = view.dataset;
  dataset.hidden = !names.length;
  show.value = view.show;
  clear.hidden = find("[value=range]", show).disabled = !view.from;
  find("#dates").hidden = !range;
}
