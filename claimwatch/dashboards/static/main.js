// Fetch what the view asks for, hand it to the panels, and do so again every few seconds.

import { get } from "./api.js";
import { showClaims } from "./claims.js";
import { showControls } from "./controls.js";
import { bold, find } from "./dom.js";
import { addDays, clock } from "./format.js";
import { showHeadline } from "./headline.js";
import { showTimelines } from "./timelines.js";
import { changeView, currentView, onViewChange } from "./view.js";
import { updateWords } from "./words.js";

const MS_BETWEEN_UPDATES = 10_000;

const board = find("#board");
let taxonomy, timer, running;
let shown = {}; // the address and the numbers that are on the screen

async function update() {
  clearTimeout(timer);
  running?.abort();
  running = new AbortController();
  const { signal } = running;
  board.ariaBusy = shown.address !== location.search;
  try {
    await load(signal);
    find("#updated").textContent = `Updated ${clock(new Date())} UTC`;
    showFailure(null);
  } catch (error) {
    if (signal.aborted) return;
    showFailure(error);
  }
  board.ariaBusy = false;
  if (!document.hidden) timer = setTimeout(update, MS_BETWEEN_UPDATES);
}

async function load(signal) {
  const view = currentView();
  taxonomy ??= await get("taxonomy", {}, signal);
  const { datasets, invented, default: opening } = await get("datasets", {}, signal);
  // Named in the URL, so that the link means the same after the server restarts on another.
  if (!view.dataset) changeView({ dataset: opening }, { replace: true });
  signal.throwIfAborted();

  const { dataset } = view;
  const names = datasets.map(({ name }) => name);
  const held = datasets.find(({ name }) => name === dataset);
  document.title = `${dataset} · claimwatch`;
  if (!held) {
    showControls({ view, names, invented, range: null });
    return showEmpty(dataset);
  }

  const picked = view.from && { from: view.from, to: view.to };
  const charted = view.show === "range" ? picked : latest(held, Number(view.show) || Infinity);
  const range = picked ?? charted;
  showControls({ view, names, invented, range });
  const [{ days, total: ofCharted }, ofPicked] = await Promise.all([
    get("daily", { dataset, ...charted }, signal),
    range !== charted && get("daily", { dataset, ...range }, signal),
  ]);
  const total = ofPicked ? ofPicked.total : ofCharted;

  const numbers = JSON.stringify([view, held, days, total]);
  find("#empty").hidden = true;
  find("#invented").hidden = !invented.includes(dataset);
  board.hidden = false;
  if (numbers !== shown.numbers) {
    const models = [...new Set([...(ofCharted.models ?? []), ...(total.models ?? [])])];
    showMixedModels(models);
    showHeadline(total, range);
    showTimelines({ days, total, picked, models, taxonomy, claim: view.claim });
    showClaims({ total, range, taxonomy, claim: view.claim });
  }
  shown = { address: location.search, numbers };
  board.ariaBusy = false;
  await updateWords({ view, picked, lately: latest(held, 7), numbers }, signal);
}

/** The dataset's last days, up to `days` of them. */
function latest({ first, last }, days) {
  const from = days === Infinity ? first : addDays(last, 1 - days);
  return { from: from < first ? first : from, to: last };
}

function hideNumbers() {
  for (const part of [board, find("#invented"), find("#mixed")]) part.hidden = true;
  shown = {};
}

function showEmpty(dataset) {
  hideNumbers();
  // The name may come from a link, and these lines are for pasting into a shell.
  const name = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(dataset) ? dataset : "NAME";
  const option = dataset === "default" ? "" : ` --dataset ${name}`;
  find("#empty h2").textContent = `No posts in “${dataset}” yet`;
  find("#how-replay").textContent = `claimwatch replay FILE${option}`;
  find("#how-watch").textContent = `claimwatch watch bluesky${option}`;
  find("#empty").hidden = false;
}

function showMixedModels(models) {
  find("#mixed").hidden = models.length < 2;
  find("#mixed").replaceChildren(
    bold("Different models labelled these days"),
    ` (${models.join(", ")}). A change in a share may come from the model, and not from the posts.`,
  );
}

function showFailure(error) {
  const notice = find("#failure");
  document.body.classList.toggle("failed", Boolean(error));
  notice.hidden = !error;
  if (!error) return;
  // One view's numbers must not stand under another's controls.
  if (shown.address !== location.search) hideNumbers();
  const stale = board.hidden ? "" : " The numbers below may be out of date.";
  notice.replaceChildren(bold(error.message), `${stale} This page keeps trying.`);
}

onViewChange(update);
document.addEventListener("visibilitychange", () => document.hidden || update());
await document.fonts.load("12px Inter").finally(update); // a canvas does not redraw for a late font
