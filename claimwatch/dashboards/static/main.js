// Draw the view that the URL names, and keep it current.

import { Failure, get } from "./api.js";
import { fill, find, keepingFocus, tags } from "./dom.js";
import { showFilters } from "./filters.js";
import { showCollection, showFrame } from "./frame.js";
import { askForLogin } from "./login.js";
import { loadNames } from "./names.js";
import { Scene, pickedDays } from "./scene.js";
import { currentView, go, link, onViewChange } from "./view.js";
import { empty } from "./views/empty.js";
import { VIEWS } from "./views/index.js";

const MS_BETWEEN_UPDATES = 10_000;
const REST_TIMES = 9; // an open page takes at most a tenth of the store's time
const MS_FOR_FIRST_PANELS = 300; // the last view stays this long, so that a quick answer does not flicker

const stage = find("#scene");
let user, catalogue, scene, timer;
let turn = 0;

async function round(work) {
  clearTimeout(timer);
  const [mine, began] = [++turn, performance.now()];
  let failure = null;
  try {
    await work();
  } catch (error) {
    if (mine !== turn) return;
    if (!(error instanceof Failure)) throw error;
    if (error.status === 401) return;
    failure = error;
  }
  if (mine !== turn) return;
  showFailure(failure);
  timer = setTimeout(update, Math.max(MS_BETWEEN_UPDATES, REST_TIMES * Math.min(performance.now() - began, 30_000)));
}

const update = () =>
  document.hidden ||
  round(async () => {
    [user, catalogue] = await Promise.all([get("session"), get("datasets"), loadNames()]);
    find("#login").hidden = true;
    find("header").hidden = find("#desk").hidden = false;
    if (!isCurrent()) return draw();
    showFrame(scene, catalogue);
    await Promise.all([scene.update(), showCollection(scene)]);
  });

function heldOf({ dataset }) {
  const held = catalogue.datasets.find(({ name }) => name === dataset);
  return held && { ...held, invented: catalogue.invented.includes(dataset) };
}

/** A new day moves a rolling range, but must not take a post from under a reviewer's hands. */
function isCurrent() {
  const view = currentView();
  if (JSON.stringify(view) !== JSON.stringify(scene?.view) || user.role !== scene.user.role) return false;
  const days = (held) =>
    JSON.stringify(VIEWS[view.view].rolls ? [held?.first, held?.last, pickedDays(view, held)] : !held);
  return days(heldOf(view)) === days(scene.held);
}

async function draw() {
  // Named in the URL, so that the link means the same after the server restarts on another.
  if (!currentView().dataset) history.replaceState(null, "", link({ dataset: catalogue.default }));
  const [last, view] = [scene, currentView()];
  last?.close();
  const next = (scene = new Scene(view, heldOf(view), user));
  const { title, show, standsAlone } = VIEWS[view.view];
  const parts = next.held || standsAlone ? show(next) : empty(next);
  const elsewhere = ["view", "page", "audit", "video", "episode"].some((name) => last?.view[name] !== view[name]);

  document.title = `${title} · ${view.dataset} · claimwatch`;
  find("#desk h1").textContent = title;
  showFrame(next, catalogue);
  showFilters(next);
  stage.ariaBusy = true;
  await Promise.race([next.loaded, new Promise((done) => setTimeout(done, elsewhere ? 0 : MS_FOR_FIRST_PANELS))]);
  if (next !== scene) return;
  stage.ariaBusy = false;
  stage.className = view.view;
  keepingFocus(stage, () => fill(stage, parts));
  if (elsewhere && last) {
    find("#desk h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  await Promise.all([next.loaded, showCollection(next)]);
}

function showFailure(error) {
  document.body.classList.toggle("failed", Boolean(error));
  find("#failure").hidden = !error;
  if (error) fill(find("#failure"), tags.b(error.message), " What you see may be out of date. This page keeps trying.");
}

onViewChange(() => catalogue && round(draw));
find("#dataset").addEventListener("change", ({ target }) => {
  const { view } = currentView();
  go(`?${new URLSearchParams({ dataset: target.value, view: VIEWS[view].under ?? view })}`);
});
addEventListener("loggedout", () => {
  clearTimeout(timer);
  turn++;
  scene?.close();
  scene = catalogue = null;
  fill(stage);
  showFailure(null);
  askForLogin(update);
});
document.addEventListener("visibilitychange", () => find("#login").hidden && update());
await document.fonts.load("12px Inter").finally(update); // a canvas does not redraw for a late font
