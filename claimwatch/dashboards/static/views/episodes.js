import { Timelines } from "../charts/timelines.js";
import { card, message, note, tag, tags } from "../dom.js";
import { hoursName, rangeName } from "../format.js";
import { signalName } from "../names.js";
import { link } from "../view.js";

const { a, b, div, li, p, ul } = tags;

export const episodeName = ({ step, start, end, first, last }) =>
  step === "hour" ? hoursName(start, end) : rangeName({ from: first, to: last });

export const episodeTags = ({ is_open, is_gap, signals }, most = Infinity) => [
  is_open && tag("Open", "bad"),
  signals.slice(0, most).map((signal) => tag(signalName(signal), is_gap ? "muted" : "contrarian")),
];

export const episodeRow = (episode, mostTags) =>
  li(
    a(
      { href: link({ view: "episode", episode: episode.id }) },
      div({ className: "labels" }, b(episodeName(episode)), episodeTags(episode, mostTags)),
      // Each figure is of one day or hour, and may stand beside those of the whole episode.
      p(episode.is_gap ? "" : `Peak${episode.signals.length > 1 ? "s" : ""}: `, `${episode.summary}.`),
    ),
  );

/** Newest first. */
export async function episodesIn(scene) {
  const { picked } = scene;
  return (await scene.ask("episodes", scene.dataset)).filter(
    ({ first, last }) => !picked || (first <= picked.to && last >= picked.from),
  );
}

export function episodes(scene) {
  const list = (title, wantsGaps, none, explained) => {
    const load = async () => (await episodesIn(scene)).filter(({ is_gap }) => is_gap === wantsGaps);
    const draw = (found) =>
      found.length
        ? ul(
            { className: "episodes" },
            found.map((episode) => episodeRow(episode, wantsGaps ? 0 : Infinity)),
          )
        : message(none);
    return card({}, title, note(explained), scene.panel(load, draw, { live: true }));
  };
  const spikes =
    "Volume or a share rose far above what the days before would lead one to expect. A peak is the day or hour when it was furthest above.";
  return [
    new Timelines(scene, { days: scene.picked }).card("volume"),
    div(
      { className: "board apart" },
      list("Spikes", false, "No spike in these days. A day is judged only after two weeks of posts.", spikes),
      list("Gaps", true, "No gap in these days.", "Collection stopped, or most posts went missing."),
    ),
  ];
}
