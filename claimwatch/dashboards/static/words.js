// The terms that rose in the picked range, or in the latest days if none is picked.

import { get } from "./api.js";
import { barRow, element, find } from "./dom.js";
import { count, counted, percent, rangeName } from "./format.js";
import { changeView } from "./view.js";

const TERMS = 12;

const card = find("#words");
const switches = card.querySelectorAll(".switch button");
let shown = {};

for (const button of switches) button.addEventListener("click", () => changeView({ among: button.value }));

/** This is the costly query, so it is asked again only when the page's `numbers` have changed. */
export async function updateWords({ view, picked, lately, numbers }, signal) {
  const range = picked ?? lately;
  const parameters = { dataset: view.dataset, among: view.among, top: TERMS, ...range };
  const question = JSON.stringify(parameters);
  if (numbers === shown.numbers) return;
  for (const button of switches) button.ariaPressed = button.value === view.among;
  find(".span", card).textContent = rangeName(range) + (picked ? "" : ", the latest days");
  if (question !== shown.question) {
    fill({ message: "Counting…" });
    shown = {};
  }
  fill(describe(await get("words", parameters, signal), view.among));
  shown = { question, numbers };
}

function describe({ posts, baseline, spikes }, among) {
  const noun = among === "all" ? "post" : "contrarian post";
  if (!posts) return { message: `No ${noun}s in these days.` };
  if (!baseline.length) return { message: "There are no other days to compare with. Pick a shorter range." };
  const span = rangeName({ from: baseline[0], to: baseline.at(-1) });
  const note = `${counted(posts, noun)}, against ${counted(baseline.length, "day")} in ${span}.`;
  if (!spikes.length) return { note, message: "No term rose by more than chance would explain." };
  const most = Math.max(...spikes.map((spike) => spike.posts));
  return {
    note: `${note} Each rise has p < 0.05, corrected for multiple tests.`,
    rows: spikes.map((spike) => row(spike, most, among === "all" ? "accent" : "contrarian")),
  };
}

function row(spike, most, colour) {
  const title =
    `In ${percent(spike.share)} of posts, against ${percent(spike.baseline_share)} in the baseline. ` +
    `Log2 fold change ${spike.log_fold_change.toFixed(2)}, ` +
    `p ${spike.p_value > 1e-300 ? `= ${spike.p_value.toExponential(1)}` : "< 1e-300"}.`;
  const times = 2 ** spike.log_fold_change;
  const rise = spike.baseline_posts ? `${times < 10 ? times.toFixed(1) : count(Math.round(times))}×` : "new";
  const term = element("span", { title }, element("bdi", {}, spike.term));
  return barRow(term, colour, spike.posts / most, count(spike.posts), count(spike.accounts), rise);
}

function fill({ rows = [], message = "", note = "" }) {
  find("tbody", card).replaceChildren(...rows);
  find(".message", card).textContent = message;
  find(".note", card).textContent = note;
}
