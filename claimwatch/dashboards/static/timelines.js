// What each of the five charts shows.

import { narrowGaps } from "./calendar.js";
import { Chart } from "./chart.js";
import { familyOf } from "./claims.js";
import { element, find, swatch } from "./dom.js";
import { count, interval, percent } from "./format.js";

const STANCES = [
  ["oppose", "Oppose", "contrarian"],
  ["neutral", "Neutral", "neutral"],
  ["support", "Support", "good"],
];
const HATE_TARGETS = [
  ["individual", "Individual"],
  ["organization", "Organization"],
  ["community", "Community"],
];

const charts = Object.fromEntries(
  ["volume", "share", "claim-days", "stance", "hate"].map((id) => [id, new Chart(find(`#${id} .chart`))]),
);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const ratio = (part, whole) => (whole ? part / whole : null);
const key = (name, colour, kind) => element("li", {}, swatch(colour, kind), name);

export function showTimelines({ days, total, picked, models, taxonomy, claim }) {
  const columns = narrowGaps(days);
  const show = (id, plot, keys = plot.series.map(({ name, colour }) => key(name, colour))) => {
    find(`#${id} .legend`).replaceChildren(...keys);
    charts[id].show({ days: columns, picked, ...plot });
  };
  const has = (coverage) => days.some((day) => day.coverage === coverage);

  show(
    "volume",
    {
      series: [{ name: "Posts", colour: "accent", value: (day) => day.posts }],
      details: (day) => [["Scored", count(day.scored)]],
    },
    [
      ...(has("partial") ? [key("Partial day", "accent", "partial")] : []),
      ...(has("gap") ? [key(`No data${columns.length < days.length ? " (gaps are narrowed)" : ""}`, "gap", "gap")] : []),
    ],
  );

  show(
    "share",
    {
      shares: true,
      series: [{ name: "Model's estimate", colour: "contrarian", value: (day) => day.contrarian_share }],
      band: [(day) => day.sampling_error_high, (day) => day.sampling_error_low],
      details: (day) => [
        ["Sampling error only", interval(day)],
        ["Contrarian, of scored", `${count(day.contrarian)} of ${count(day.scored)}`],
      ],
    },
    [key("Model's estimate", "contrarian"), key("95% interval, sampling error only", "interval")],
  );
  find("#share .note").textContent = models.length
    ? `Of scored posts, by model ${models.join(" and ")}. The interval leaves out the model's own errors.`
    : "";

  show("claim-days", { series: claimSeries(taxonomy, claim) });

  // The legends give the range's totals.
  const stanceShare = (of, stance) => of.stances && ratio(of.stances[stance], sum(STANCES.map(([s]) => of.stances[s])));
  const hateShare = (of, target) => ratio(of.hate_targets?.[target], of.hate_scored);
  for (const [id, classes, share] of [["stance", STANCES, stanceShare], ["hate", HATE_TARGETS, hateShare]]) {
    const series = classes.map(([code, name, colour = code]) => ({ name, colour, value: (of) => share(of, code) }));
    const keys = series.map(({ name, colour, value }) => key(`${name} ${percent(value(total))}`, colour));
    show(id, { shares: true, series }, keys);
  }
}

function claimSeries({ families, claims }, chosen) {
  const series = (name, family, codes) => ({
    name,
    colour: `family-${family}`,
    value: (day) => (day.scored ? sum(codes.map((code) => day.claims[code])) : null),
  });
  if (Object.hasOwn(claims, chosen)) return [series(claims[chosen], familyOf(chosen), [chosen])];
  return Object.entries(families).map(([family, name]) =>
    series(name, family, Object.keys(claims).filter((code) => familyOf(code) === family)),
  );
}
