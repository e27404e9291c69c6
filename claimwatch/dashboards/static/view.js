// What the page is looking at. It lives in the URL, so that a view can be sent to a colleague.

import { query } from "./api.js";
import { isDay } from "./format.js";

const DATES = ["from", "to", "latest"];
// Named as the API names them.
export const FILTERS = [
  ...["search", "platform", "claim", "reposts", "outliers", "word", "account", "mention"],
  ...["scored", "contrarian", "stance", "hate", "hate_target", "model"],
];

/** What each view reads. The rest is dropped on the way in, so no filter is ever at work unseen. */
export const READS = {
  overview: [...DATES, ...FILTERS, "zoom", "among"],
  episodes: DATES,
  episode: ["episode"],
  claims: [...DATES, ...FILTERS],
  accounts: [...DATES, ...FILTERS],
  posts: [...DATES, ...FILTERS, "hour", "hours", "order", "page"],
  videos: ["video"],
  review: [...DATES, ...FILTERS, "hour", "hours", "queue"],
  audit: [...DATES, "audit"],
  publish: [...DATES, ...FILTERS, "hour", "hours"],
  api: [],
};

export function currentView() {
  const given = new URLSearchParams(location.search);
  const asked = given.get("view") ?? (given.get("episode") ? "episode" : null);
  const view = { dataset: given.get("dataset") || null, view: Object.hasOwn(READS, asked) ? asked : "overview" };
  for (const name of READS[view.view]) view[name] = given.get(name) || null;
  if ("word" in view) view.word = given.getAll("word").filter(Boolean);
  if (!(isDay(view.from) && isDay(view.to) && view.from <= view.to)) view.from = view.to = null;
  if (view.from || !/^[1-9]\d{0,3}$/.test(view.latest)) view.latest = null;
  return view;
}

/** The address of this view after some changes. Any change goes back to the first page. */
export function link(changes) {
  const moved =
    "from" in changes || "latest" in changes ? { from: null, to: null, latest: null, hour: null, hours: null } : {};
  const next = { ...currentView(), page: null, ...moved, ...changes };
  const kept = READS[next.view].map((name) => [name, next[name]]);
  const view = ["overview", "episode"].includes(next.view) ? null : next.view;
  return `?${query({ dataset: next.dataset, view, ...Object.fromEntries(kept) })}`;
}

/** The address of the posts that meet this view's filters and these as well. */
export function postsLink(narrower) {
  const { claim, word = [] } = currentView();
  const changes = { view: "posts", ...narrower };
  if (narrower.claim && claim?.startsWith(narrower.claim)) changes.claim = claim;
  if (narrower.word) changes.word = [...new Set([...word, narrower.word])];
  return link(changes);
}

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event("viewchange"));
}

export function onViewChange(listener) {
  addEventListener("viewchange", listener);
  addEventListener("popstate", listener);
}

document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address?.startsWith("?") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(address);
});
