// What the page is looking at. It lives in the URL, so that a view can be sent to a colleague.

import { isDay } from "./format.js";

const DEFAULTS = { dataset: null, from: null, to: null, show: "all", among: "all", claim: null };
const CHOICES = { show: ["all", "90", "30", "range"], among: ["all", "contrarian"] };

/** Whatever in the URL makes no sense is left at its default. */
export function currentView() {
  const query = new URLSearchParams(location.search);
  const view = { ...DEFAULTS };
  for (const name of Object.keys(view)) {
    const value = query.get(name);
    if (value && (CHOICES[name]?.includes(value) ?? true)) view[name] = value;
  }
  if (!(isDay(view.from) && isDay(view.to) && view.from <= view.to)) view.from = view.to = null;
  if (view.show === "range" && !view.from) view.show = DEFAULTS.show;
  return view;
}

export function changeView(changes, { replace = false } = {}) {
  const set = Object.entries({ ...currentView(), ...changes }).filter(
    ([name, value]) => value !== DEFAULTS[name],
  );
  history[replace ? "replaceState" : "pushState"](null, "", `?${new URLSearchParams(set)}`);
  dispatchEvent(new Event("viewchange"));
}

export function onViewChange(listener) {
  addEventListener("viewchange", listener);
  addEventListener("popstate", listener);
}
