// One view at one address: what it asks the server, and the panels that wait for the answers.

import { Failure, address, get } from "./api.js";
import { fill, keepingFocus, tags } from "./dom.js";
import { addDays } from "./format.js";
import { FILTERS } from "./view.js";

const QUICK = /^api\/(total|daily|hourly)\?/;

export class Scene {
  #stop = new AbortController();
  #answers = new Map();
  #watchers = [];
  #pulse;

  /** `held` is the dataset's entry in the catalogue, if it has posts. */
  constructor(view, held, user) {
    Object.assign(this, { view, held, user, signal: this.#stop.signal });
    this.picked = pickedDays(view, held);
    this.range = this.picked ?? (held && { from: held.first, to: held.last });
    this.dataset = { dataset: view.dataset };
    this.filters = { ...this.dataset, ...Object.fromEntries(FILTERS.map((name) => [name, view[name]])) };
    this.selection = { ...this.filters, ...this.picked, hour: view.hour, hours: view.hours };
    this.isFiltered = Boolean(view.hour) || FILTERS.some((name) => view[name]?.length);
    this.hasShare = !view.claim && !view.contrarian; // such a filter makes it all or nothing
  }

  get mayWrite() {
    return this.user.role === "analyst";
  }

  /** However many panels need an answer, it is asked for once. */
  ask(route, parameters) {
    const key = address(route, parameters);
    if (!this.#answers.has(key)) this.#answers.set(key, get(route, parameters, this.signal));
    return this.#answers.get(key);
  }

  /** For what is costly: the totals and charts that are asked for with it get the store first. */
  async askLater(route, parameters) {
    await null; // until the view has made all its panels
    await Promise.allSettled([...this.#answers].filter(([key]) => QUICK.test(key)).map(([, answer]) => answer));
    return this.ask(route, parameters);
  }

  /** Hand `apply` what `load` gives, and again when it changes if `live`. `place` shows the wait. */
  watch(place, load, apply, { live = false } = {}) {
    const fault = tags.p({ className: "fault", role: "alert" });
    const watcher = { live };
    let shown;
    watcher.run = async () => {
      try {
        const answer = await load();
        fault.remove();
        if (shown !== (shown = JSON.stringify(answer))) keepingFocus(place, () => apply(answer));
        watcher.failure = null;
      } catch (error) {
        if (this.signal.aborted) return;
        if (!(error instanceof Failure)) throw error;
        watcher.failure = error;
        fault.textContent = error.message;
        if (error.status || !shown) place.append(fault);
      } finally {
        place.ariaBusy = false;
      }
    };
    place.ariaBusy = true;
    watcher.first = watcher.run();
    this.#watchers.push(watcher);
    return place;
  }

  /** An element that holds whatever `draw` makes of the answer. */
  panel(load, draw, { place = tags.div({ className: "panel" }), ...options } = {}) {
    return this.watch(place, load, (answer) => fill(place, draw(answer)), options);
  }

  get loaded() {
    return Promise.all(this.#watchers.map(({ first }) => first));
  }

  /** Try again what failed, and ask the live panels again if anything has changed in the store. */
  async update() {
    await this.loaded;
    this.#answers.clear();
    let changed = false;
    if (this.#watchers.some(({ live }) => live)) {
      const pulse = await Promise.all(["total", "episodes", "audits"].map((route) => this.ask(route, this.dataset)));
      changed = this.#pulse !== (this.#pulse = JSON.stringify(pulse));
    }
    const passing = (failure) => failure && !(failure.status > 401 && failure.status < 500);
    const due = this.#watchers.filter(({ live, failure }) => (live && changed) || passing(failure));
    await Promise.all(due.map(({ run }) => run()));
  }

  close() {
    this.#stop.abort();
  }
}

export function pickedDays({ from, to, latest }, held) {
  if (from) return { from, to };
  return latest && held ? { from: addDays(held.last, 1 - latest), to: held.last } : null;
}
