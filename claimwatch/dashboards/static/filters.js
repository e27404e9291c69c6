// The dates and filters above a view. They only ever change the URL.

import { get } from "./api.js";
import { fill, find, tags } from "./dom.js";
import { hoursName } from "./format.js";
import { NO_CLAIM, claimName, claimsOf, taxonomy } from "./names.js";
import { FILTERS, READS, currentView, go, link } from "./view.js";

const { a, bdi, optgroup, option, span } = tags;
const [form, latest, from, to] = ["#filters", "#latest", "#from", "#to"].map((selector) => find(selector));
const flag = (yes, no) => (value) => [{ true: yes, false: no }[value] ?? value];
const named = (name) => (value) => [span(name), bdi(value)];
// The filters that have no control of their own: a click on a number sets them.
const CHIPS = {
  hour: (value, { hours }) => {
    const end = new Date(Date.parse(value) + (hours ?? 1) * 3_600_000);
    return named("Time")(value.endsWith("Z") && end.getTime() ? hoursName(value, end) : value);
  },
  word: named("Word"),
  account: named("Account"),
  mention: named("Mentions"),
  scored: flag("Scored", "Not scored"),
  contrarian: flag("Contrarian", "Not contrarian"),
  stance: named("Stance"),
  hate: flag("Hateful", "Not hateful"),
  hate_target: named("Hate against"),
  model: named("Model"),
};
let platforms = {};
let written;

latest.addEventListener("change", () => go(link({ latest: latest.value || null })));
for (const input of [from, to]) {
  input.addEventListener("change", () => {
    if (!from.validity.valid || !to.validity.valid) return; // still being typed
    find("#bad-range").hidden = from.value <= to.value;
    if (from.value <= to.value) go(link({ from: from.value, to: to.value }));
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target }) => go(link({ [target.name]: target.value.trim() || null })));
form.elements.search.addEventListener(
  "input",
  ({ target, inputType }) => inputType || target.value || go(link({ search: null })),
);

export function showFilters(scene) {
  const { view, held, range } = scene;
  find("#dates").hidden = !held || !READS[view.view].includes("from") || Boolean(view.audit);
  form.hidden = !held || !READS[view.view].includes("search");
  find("#bad-range").hidden = true;
  if (!held) return;
  latest.value = view.from ? "picked" : (view.latest ?? "");
  if (latest.selectedIndex < 0) latest.value = "picked";
  // Writing a date that is being typed would move the caret.
  if (from.value !== range.from) from.value = range.from;
  if (to.value !== range.to) to.value = range.to;
  if (form.hidden) return;

  if (platforms.of !== JSON.stringify(held)) {
    platforms = { of: JSON.stringify(held), names: [] };
    const mine = platforms;
    get("platforms", scene.dataset).then(
      (found) => (mine.names = Object.keys(found).filter(Boolean)) && mine === platforms && showChoices(currentView()),
      () => (mine.of = null),
    );
  }
  showChoices(view);
  showChips(scene);
}

function showChoices(view) {
  const choice = (value, name = value) => option({ value }, name);
  fill(
    form.elements.platform,
    choice("", "All platforms"),
    platforms.names.map((name) => choice(name)),
  );
  fill(
    form.elements.claim,
    choice("", "All claims"),
    Object.entries(taxonomy.families).map(([family, label]) =>
      optgroup(
        { label },
        choice(family, `Any: ${label}`),
        claimsOf(family).map((code) => choice(code, claimName(code))),
      ),
    ),
    choice(NO_CLAIM, claimName(NO_CLAIM)),
  );
  for (const control of form.elements) {
    const value = view[control.name] ?? "";
    if (control.options && ![...control.options].some((each) => each.value === value)) control.append(choice(value));
    if (control.options || written !== location.search) control.value = value; // or typing would be lost
    control.classList.toggle("set", Boolean(value));
  }
  written = location.search;
}

function showChips({ view, isFiltered }) {
  const chips = Object.entries(CHIPS).flatMap(([name, label]) =>
    [view[name] ?? []].flat().map((value) => {
      const rest = name === "word" ? view.word.filter((other) => other !== value) : null;
      const href = link({ [name]: rest, ...(name === "hour" && { hours: null }) });
      return a({ className: "chip", href, title: "Remove this filter" }, label(value, view));
    }),
  );
  const none = Object.fromEntries([...FILTERS, "hour", "hours"].map((name) => [name, null]));
  fill(find("#chips"), chips, isFiltered && a({ href: link(none) }, "Clear filters"));
}
