// Stored videos and their segments. No statistic on posts counts them.

import { card, message, note, notice, swatch, table, tag, tags, tone } from "../dom.js";
import { count, moment, playTime } from "../format.js";
import { STANCES, claimName, taxonomy } from "../names.js";
import { labelTags, wording } from "../parts/post.js";
import { link } from "../view.js";
import { datasetOption, nothingYet } from "./empty.js";

const { a, b, bdi, div, h2, i, img, li, ol, p, span, ul } = tags;
const FRAMINGS = { ...STANCES, oppose: { name: "Oppose (negative framing)", colour: "family-3" } };
const TRANSCRIPTS = {
  subtitles: "a subtitle file",
  embedded: "its own subtitles",
  whisper: "Whisper",
  none: "nowhere: it has none",
};

const caveat = () =>
  notice("", b("Videos are kept apart from the statistics on posts."), ` ${taxonomy.oppose_in_videos}`);
const legend = () =>
  ul(
    { className: "legend" },
    Object.values(FRAMINGS).map(({ name, colour }) => li(swatch(colour), name)),
  );
const piece = (length, colour, title) => i({ title, ...tone(colour), "--grow": length });

export function videos(scene) {
  const { video } = scene.view;
  const place = div({ className: "panel stack" });
  if (video)
    return scene.panel(() => scene.ask(`videos/${encodeURIComponent(video)}`, scene.dataset), timeline, { place });
  return scene.panel(
    () => scene.ask("videos", scene.dataset),
    (found) => (found.length ? [caveat(), list(found)] : none(scene)),
    { place },
  );
}

const none = ({ view }) =>
  nothingYet(
    `No videos in “${view.dataset}” yet`,
    "Each five seconds get a stance, and any contrarian claim is placed at its second.",
    {
      "Label a video and keep it": `claimwatch video CLIP.mp4 --store${datasetOption(view)}`,
    },
  );

function list(found) {
  const row = (video) => {
    const parts = Object.entries(FRAMINGS).map(([code, { name, colour }]) => [
      video[code],
      colour,
      `${name}: ${count(video[code])}`,
    ]);
    const mix = div(
      { className: "strip", role: "img", ariaLabel: parts.map((part) => part[2]).join(", ") },
      parts.map((part) => piece(...part)),
    );
    return [
      a({ href: link({ video: video.id }) }, bdi(video.name)),
      playTime(video.seconds),
      mix,
      ...[video.segments, video.contrarian, video.hate].map(count),
    ];
  };
  return card(
    { id: "videos" },
    ["Stored videos", legend()],
    table(["Video", "Length", "Stance", "Segments", "Contrarian", "Hate"], found.map(row), "ruled"),
  );
}

function timeline({ video, segments }) {
  const rows = segments.map((segment, n) => {
    const { start, stance, text, thumbnail, hate } = segment;
    const said = !text
      ? note("Nothing is said.")
      : text === segments[n - 1]?.text
        ? note("The sentence goes on.")
        : wording(text, hate);
    const framing = stance && tag(FRAMINGS[stance].name, FRAMINGS[stance].colour);
    return li(
      b(playTime(start)),
      thumbnail?.startsWith("data:image/jpeg;") && img({ src: thumbnail, alt: "", loading: "lazy" }),
      div(said, div({ className: "labels" }, framing, labelTags({ ...segment, stance: null, not_scored: null }))),
    );
  });
  const strip = (name, colour, title) => [
    span(name),
    div(
      { className: "strip", ariaHidden: true },
      segments.map((each, n) =>
        Object.assign(
          piece(each.end - each.start, colour(each) ?? "grid", `${playTime(each.start)} ${title(each) ?? ""}`),
          {
            onclick: () => rows[n].scrollIntoView({ block: "center" }),
          },
        ),
      ),
    ),
  ];
  const facts = `${playTime(video.seconds)} long, stored ${moment(video.stored_at)}. Its words come from ${TRANSCRIPTS[video.transcript]}.`;
  return [
    caveat(),
    video.notes.map((text) => notice("warning", text)),
    card(
      {},
      null,
      div({ className: "title" }, h2(bdi(video.name)), legend()),
      p({ className: "note" }, `${facts} Stance by ${video.stance_model}; claims and hate by ${video.model}.`),
      div(
        { className: "strips" },
        strip(
          "Stance",
          ({ stance }) => FRAMINGS[stance]?.colour,
          ({ stance }) => FRAMINGS[stance]?.name,
        ),
        strip(
          "Contrarian",
          (each) => (each.contrarian ? "bad" : null),
          (each) => (each.contrarian ? claimName(each.claim) : null),
        ),
      ),
    ),
    card({}, "Segments", rows.length ? ol({ className: "segments" }, rows) : message("It has no segments.")),
  ];
}
