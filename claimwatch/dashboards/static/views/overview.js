import { MOST_DAYS_BY_HOUR, Timelines, inContext, modelsOf } from "../charts/timelines.js";
import { card, message, tags } from "../dom.js";
import { addDays, daysIn, rangeName } from "../format.js";
import { choices } from "../parts/choices.js";
import { claims } from "../parts/claims.js";
import { headline } from "../parts/headline.js";
import { mixedModels } from "../parts/numbers.js";
import { words } from "../parts/words.js";
import { link } from "../view.js";
import { episodeRow, episodesIn } from "./episodes.js";

const { a, b, div, p, ul } = tags;
const EPISODES = 3;
const FEW_DAYS = 3;

export function overview(scene) {
  const { view, held, picked, range } = scene;
  const zooms = {
    ...(daysIn({ from: held.first, to: held.last }) <= FEW_DAYS && { hours: "By hour" }),
    ...(view.from && { context: "In context" }),
    days: "By day",
    ...(daysIn(range) <= MOST_DAYS_BY_HOUR && { hours: "By hour" }),
  };
  if (daysIn(range) > MOST_DAYS_BY_HOUR) delete zooms.hours;
  const zoom = Object.hasOwn(zooms, view.zoom) ? view.zoom : Object.keys(zooms)[0];
  const charts = new Timelines(scene, {
    days: zoom === "context" ? inContext(picked, held) : picked,
    byHour: zoom === "hours",
    picked: picked && [picked.from, addDays(picked.to, 1)].map(Date.parse),
  });
  return [
    div(
      { className: "caption" },
      p(b(rangeName(range)), "Click a point for its posts, or drag to pick days."),
      Object.keys(zooms).length > 1 && choices("What the charts show", "zoom", zooms, zoom),
    ),
    scene.panel(async () => modelsOf(await charts.points()), mixedModels, { place: div(), live: true }),
    headline(scene),
    div(
      { className: "board" },
      div(
        { className: "column" },
        scene.hasShare && charts.card("share"),
        charts.card("volume"),
        charts.card("families"),
      ),
      div({ className: "column" }, latestEpisodes(scene), words(scene), claims(scene)),
    ),
    div({ className: "pair" }, charts.card("stance"), charts.card("hate")),
  ];
}

function latestEpisodes(scene) {
  const draw = (found) => {
    if (!found.length) return message("No spike or gap in these days.");
    const pressing = found.toSorted((x, y) => y.is_open - x.is_open || x.is_gap - y.is_gap).slice(0, EPISODES);
    return ul(
      { className: "episodes" },
      pressing.map((episode) => episodeRow(episode, 1)),
    );
  };
  const all = a({ href: link({ view: "episodes", from: null }) }, "All episodes");
  const title = ["Episodes", scene.isFiltered && tags.small("of all posts")];
  return card(
    { id: "episodes" },
    [title, all],
    scene.panel(() => episodesIn(scene), draw, { live: true }),
  );
}
