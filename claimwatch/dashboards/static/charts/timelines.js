// The charts of a view. They share their points, and each gets its band and episodes as they come.

import { query } from "../api.js";
import { card, fill, swatch, tags } from "../dom.js";
import { addDays, count, daysIn, interval, percent, rangeName, ratio } from "../format.js";
import { icon } from "../icons.js";
import { HATE_TARGETS, STANCES, claimColour, claimName, claimsOf, familyPosts, taxonomy } from "../names.js";
import { opens } from "../parts/numbers.js";
import { link, postsLink } from "../view.js";
import { dayOf, narrowGaps, timeOf } from "./calendar.js";
import { Chart } from "./chart.js";
import { saveData, saveImage } from "./download.js";
import { modelChanges } from "./plot.js";

const { b, button, div, li, small, ul } = tags;
const [DAYS_BEFORE, DAYS_AFTER] = [84, 28]; // of context
export const MOST_DAYS_BY_HOUR = 14;

const counts = (name, colour, filter, posts) => ({ name, colour, filter, posts, value: posts });
const shares = (classes, label, counted, of) =>
  Object.entries(classes).map(([code, { name, colour }]) => ({
    ...counts(name, colour, { [label]: code }, (point) => point[counted]?.[code]),
    value: (point) => ratio(point[counted]?.[code], point[of]),
  }));

function claimSeries(chosen) {
  const one = (code, colour) =>
    counts(claimName(code), colour, { claim: code }, (at) => (at.scored ? at.claims[code] : null));
  if (Object.hasOwn(taxonomy.claims, chosen)) return [one(chosen, claimColour(chosen))];
  if (Object.hasOwn(taxonomy.families, chosen))
    return claimsOf(chosen).map((code, n) => one(code, n < 5 ? `family-${n + 1}` : "contrarian"));
  return Object.entries(taxonomy.families).map(([family, name]) =>
    counts(name, `family-${family}`, { claim: family }, (at) => (at.scored ? familyPosts(at, family) : null)),
  );
}

const KINDS = {
  volume: () => ({ title: "Posts", series: [counts("Posts", "accent", {}, (at) => at.posts)] }),
  share: () => ({
    title: "Contrarian share",
    of: "the model's estimate, of scored posts",
    shares: true,
    series: [
      {
        ...counts("Share", "contrarian", { contrarian: true }, (at) => at.contrarian),
        value: (at) => at.contrarian_share,
      },
    ],
  }),
  families: ({ claim }) => ({ title: "Claims", of: "contrarian posts", series: claimSeries(claim) }),
  stance: () => ({
    title: "Stance",
    of: "of scored posts",
    shares: true,
    series: shares(STANCES, "stance", "stances", "scored"),
  }),
  hate: () => ({
    title: "Hate by target",
    of: "of checked posts",
    shares: true,
    series: shares(HATE_TARGETS, "hate_target", "hate_targets", "hate_scored"),
  }),
};

/** A range with some weeks on either side, as far as the dataset goes. */
export function inContext({ from, to }, { first, last }) {
  const wider = (edge, by, limit) => addDays(edge, Math.sign(by) * Math.max(0, Math.min(Math.abs(by), limit)));
  return {
    from: wider(from, -DAYS_BEFORE, daysIn({ from: first, to: from }) - 1),
    to: wider(to, DAYS_AFTER, daysIn({ from: to, to: last }) - 1),
  };
}

export class Timelines {
  #family = new Set();

  /** `days` are those to chart, or null for all. `picked` has the times to highlight. */
  constructor(scene, { days, byHour, picked }) {
    const charted = { ...scene.filters, ...days };
    this.scene = scene;
    this.step = byHour ? "hour" : "day";
    this.isPicked = (point) => timeOf(point) >= picked?.[0] && timeOf(point) < picked?.[1];
    const hasBegun = (point) => point.posts || timeOf(point) <= Date.now();
    this.points = async () =>
      byHour ? (await scene.ask("hourly", charted)).hours.filter(hasBegun) : (await scene.ask("daily", charted)).days;
    this.expected = () => scene.askLater("expected", { ...charted, step: this.step });
  }

  card(kind) {
    const { scene, step } = this;
    const spec = KINDS[kind](scene.view);
    const title = spec.shares ? spec.title : `${spec.title} ${step === "day" ? "a day" : "an hour"}`;
    const chart = new Chart(title, this.#family, scene.signal);
    const legend = ul({ className: "legend" });
    const has = { points: [], expected: [], episodes: [], total: null };
    let shown;
    const draw = (part) => (answer) => {
      has[part] = answer;
      shown = this.#content(kind, spec, has);
      const sum = ({ posts, value, filter }) =>
        has.total && posts && [" ", opens(posts(has.total), filter, b(percent(value(has.total))))];
      // What all the charts share is explained once on the page, but in every image.
      fill(
        legend,
        shown.keys
          .filter(({ isShared }) => !isShared || kind === "volume")
          .map((key) => li(swatch(key.colour, key.kind), key.name, sum(key))),
      );
      chart.show(shown);
    };
    const name = `claimwatch-${kind}`;
    const tool = (text, what, save) =>
      button(
        {
          className: "tool",
          ariaLabel: `Download ${title} as ${what} (${text})`,
          onclick: () => chart.canvas && save(),
        },
        icon("download"),
        text,
      );
    const tools = div(
      { className: "tools" },
      tool("PNG", "an image", () =>
        saveImage(name, chart.canvas, { title, keys: shown.keys, caption: this.#caption(spec, has.points) }),
      ),
      tool("CSV", "data", () => saveData(name, has.points, shown.columns)),
    );
    const place = card({ id: kind }, [[title, spec.of && small(spec.of)], tools], legend, chart.element);
    const live = { live: true };
    if (kind === "share") scene.watch(legend, this.expected, draw("expected"), live);
    if (["volume", "share"].includes(kind))
      scene.watch(div(), () => scene.ask("episodes", scene.dataset), draw("episodes"), live);
    if (["stance", "hate"].includes(kind))
      scene.watch(legend, () => scene.ask("total", scene.selection), draw("total"), live);
    return scene.watch(place, this.points, draw("points"), live);
  }

  #content(kind, spec, { points: all, expected, episodes }) {
    const points = narrowGaps(all);
    const due = new Map(expected.map((each) => [timeOf(each), each]));
    const edge = (name) => (point) => due.get(timeOf(point))?.[name] ?? null;
    const band = kind === "share" && { low: edge("low"), middle: edge("share"), high: edge("high") };
    const length = this.step === "day" ? 86_400_000 : 3_600_000;
    const inEpisode = (point) =>
      episodes.find(
        ({ is_gap, start, end }) =>
          !is_gap && Date.parse(start) < timeOf(point) + length && timeOf(point) < Date.parse(end),
      );
    const has = (coverage) => points.some((point) => point.coverage === coverage);
    const isMixed = modelsOf(points).length > 1;
    const keys = [
      ...(kind === "volume" ? [] : spec.series),
      due.size > 0 && { name: "Expected, 19 times in 20", colour: "band" },
      points.some(inEpisode) && { name: "Episode", colour: "bad", kind: "over" },
      has("partial") && { name: `Striped: partial ${this.step}`, colour: "expected", kind: "partial", isShared: true },
      has("gap") && {
        name: points.length < all.length ? "No data (gaps are narrowed)" : "No data",
        colour: "gap",
        kind: "outlined",
        isShared: true,
      },
      isMixed && {
        name: modelChanges(points).length ? "The model changes" : "Models are mixed throughout",
        colour: "warning",
        kind: "rule",
      },
    ];
    const details = (point) => [
      kind === "volume" && ["Scored", count(point.scored)],
      band && ["Contrarian, of scored", `${count(point.contrarian)} of ${count(point.scored)}`],
      band && ["Sampling error only", interval(point.sampling_error_low, point.sampling_error_high)],
      band &&
        band.middle(point) && [
          "Expected",
          `${percent(band.middle(point))} (${interval(band.low(point), band.high(point))})`,
        ],
      isMixed && ["Model", point.models.join(", ")],
    ];
    return {
      ...spec,
      points,
      band,
      inEpisode,
      isPicked: this.isPicked,
      keys: keys.filter(Boolean),
      details: (point) => details(point).filter(Boolean),
      daysLink: (days) => link({ ...days, ...(this.scene.view.episode && { view: "overview" }) }),
      pointLink: (point, filter) => postsLink({ from: dayOf(point), to: dayOf(point), hour: point.start, ...filter }),
      columns: {
        [this.step]: (point) => point.day ?? point.start,
        coverage: (point) => point.coverage,
        ...Object.fromEntries(spec.series.map(({ name, value }) => [name, value])),
        ...(band && {
          contrarian: (at) => at.contrarian,
          scored: (at) => at.scored,
          expected: band.middle,
          expected_low: band.low,
          expected_high: band.high,
        }),
        models: (point) => point.models?.join(" "),
      },
    };
  }

  #caption({ of }, points) {
    const { dataset, ...filters } = this.scene.filters;
    const days = rangeName({ from: dayOf(points[0]), to: dayOf(points.at(-1)) });
    const narrowed = [...query(filters)].map(([name, value]) => `${name}: ${value}`).join(", ");
    const models = modelsOf(points);
    const invented = this.scene.held.invented ? " (invented posts)" : "";
    return (
      `${dataset}${invented}, ${days} (UTC)${narrowed && `; ${narrowed}`}${of ? `; ${of}` : ""}. ` +
      `Labelled by ${models.length > 1 ? "different models: " : "the model "}${models.join(", ")}. Made with claimwatch.`
    );
  }
}

export const modelsOf = (points) => [...new Set(points.flatMap(({ models }) => models ?? []))].sort();
