// One episode: its charts, what probably set it off, and the words, claims and sources behind it.

import { send } from "../api.js";
import { MOST_DAYS_BY_HOUR, Timelines, inContext, modelsOf } from "../charts/timelines.js";
import { bar, card, message, note, notice, outside, table, tags } from "../dom.js";
import { addDays, capital, count, counted, daysIn, hourAndMinute, percent, rangeName, signed } from "../format.js";
import { claimColour, claimName, taxonomy } from "../names.js";
import { figure, mixedBaseline, mixedModels, opens } from "../parts/numbers.js";
import { wording } from "../parts/post.js";
import { wordTable } from "../parts/words.js";
import { go, link } from "../view.js";
import { mostActive } from "./accounts.js";
import { episodeName, episodeTags } from "./episodes.js";

const { a, b, bdi, button, div, dl, form, h2, input, li, option, p, select, small, ul } = tags;
const SHOWN = 8;

export function episode(scene) {
  const route = `episodes/${encodeURIComponent(scene.view.episode)}`;
  return scene.panel(
    () => scene.ask(route, scene.dataset),
    (found) => story(scene, route, found),
    { place: div({ className: "stack" }) },
  );
}

function story(scene, route, episode) {
  const days = { from: episode.first, to: episode.last };
  const byHour = episode.step === "hour" && daysIn(days) < MOST_DAYS_BY_HOUR;
  const charts = new Timelines(scene, {
    days: byHour ? { from: addDays(days.from, -1), to: days.to } : inContext(days, scene.held),
    byHour,
    picked: [episode.start, episode.end].map(Date.parse),
  });
  const step = (view, text, kind = "") => a({ className: `button ${kind}`, href: link({ view, ...days }) }, text);
  const head = card(
    { className: "lead" },
    null,
    div(
      div({ className: "labels" }, h2(episodeName(episode)), episodeTags(episode)),
      episode.is_gap
        ? p(`${episode.summary}.`)
        : ul(
            { className: "peaks" },
            ["When each was furthest above the expected", ...episode.summary.split("; ")].map((peak) => li(capital(peak))),
          ),
    ),
    div(
      { className: "actions" },
      step("overview", "Overview"),
      !episode.is_gap && [step("audit", "Audit these days"), step("publish", "Publish", "primary")],
    ),
  );
  const mixed = scene.panel(
    async () => modelsOf(await charts.points()),
    (models) => mixedModels(models, { view: "overview", ...days }),
    { place: div() },
  );
  if (episode.is_gap)
    return [
      head,
      charts.card("volume"),
      note("Nobody knows what was posted in a gap. It is never counted as zero, and enters no baseline."),
    ];
  const pair = div({ className: "pair" }, charts.card("share"), charts.card("volume"));
  const load = () => scene.askLater(`${route}/explanation`, scene.dataset);
  const caveats = [
    episode.step === "hour" && `An audit and a bulletin are of the whole of ${rangeName(days)}, not only these hours. `,
    episode.is_open && [
      `The episode is still open, and only its charts have moved since ${hourAndMinute(new Date())}. `,
      a({ href: link({}) }, "Refresh the rest"),
    ],
  ].filter(Boolean);
  const place = div({ id: "explanation", className: "panel stack" });
  scene.panel(load, (found) => explanation(scene, route, episode, found), { place });
  const accounts = mostActive(scene, spanOf(episode), SHOWN);
  return [head, caveats.length > 0 && notice("", caveats), mixed, pair, place, accounts];
}

/** The filters that give an episode's posts. */
function spanOf({ step, start, end, first, last }) {
  const hours = step === "hour" && { hour: start, hours: (Date.parse(end) - Date.parse(start)) / 3_600_000 };
  return { from: first, to: last, ...hours };
}

function explanation(scene, route, episode, { explanation: found, hateful_texts: hateful }) {
  if (!found.posts) return card({}, null, message("The posts of this episode are no longer held."));
  const days = { from: episode.first, to: episode.last };
  const span = spanOf(episode);
  const baseline = found.baseline_days;
  const few = (excess, name) =>
    figure(
      name,
      count(excess?.posts),
      excess?.from_top_accounts != null && `${percent(excess.from_top_accounts)} from the top 5 accounts`,
      excess && `${percent(excess.from_one_text)} copies of one text`,
    );
  const repeats = (title, heading, rows, label) => {
    const row = (each) => [label(each), ...[each.posts, each.accounts, each.contrarian].map(count)];
    return (
      rows.length > 0 &&
      card({}, title, table([heading, "Posts", "Accounts", "Contrarian"], rows.slice(0, SHOWN).map(row), "ruled"))
    );
  };
  const scope = span.hour && `in the whole of ${rangeName(days)}`; // words are counted by day
  const rising = (title, words, filter) => card({}, [[title, small(scope)]], wordTable(words, filter));
  const mentioned = ({ value, posts }) => opens(posts, { ...span, mention: value }, bdi(`@${value}`));
  return [
    mixedBaseline(found.models),
    card(
      {},
      null,
      dl(
        { className: "figures" },
        figure(
          "Posts",
          opens(found.posts, span),
          found.expected_posts != null && `${count(found.expected_posts)} at the usual rate`,
        ),
        figure(
          "Contrarian share",
          opens(found.contrarian_share, { ...span, contrarian: true }, percent(found.contrarian_share)),
          `${percent(found.baseline_contrarian_share)} in the baseline`,
          "The model's estimate",
        ),
        few(found.excess, "Excess posts"),
        few(found.contrarian_excess, "Excess contrarian"),
        figure(
          "Baseline",
          counted(baseline.length, "day"),
          baseline.length > 0 && rangeName({ from: baseline[0], to: baseline.at(-1) }),
        ),
      ),
    ),
    div({ className: "pair" }, trigger(scene, route, episode, found.trigger), shifts(found.claims, span)),
    div(
      { className: "pair" },
      rising("Rising words", found.words, days),
      rising("Rising in contrarian posts", found.contrarian_words, { ...days, contrarian: true }),
    ),
    div(
      { className: "pair" },
      repeats("Most repeated posts", "Text", found.texts, ({ value }) => wording(value, hateful.includes(value))),
      repeats("Most mentioned accounts", "Account", found.mentions, mentioned),
      repeats("Most shared links", "Link", found.links, ({ value }) => outside(value, value) ?? value),
    ),
  ];
}

function trigger(scene, route, episode, suggested) {
  const fault = p({ className: "fault", role: "alert" });
  const correct = async (event) => {
    event.preventDefault();
    const { trigger, note } = Object.fromEntries(new FormData(event.target));
    try {
      await send("PUT", `${route}/trigger`, scene.dataset, { trigger: trigger || null, note });
      go(link({}), { replace: true });
    } catch (error) {
      fault.textContent = `Not saved. ${error.message}`;
    }
  };
  const kinds = taxonomy.triggers.map((value) =>
    option({ value, selected: value === episode.trigger }, capital(value)),
  );
  return card(
    { id: "trigger" },
    "What set it off",
    p(
      { className: "verdict" },
      b(capital(episode.trigger ?? suggested.kind)),
      episode.trigger ? `Set by an analyst. The suggestion was: ${suggested.kind}.` : "Suggested",
    ),
    episode.note && p(episode.note),
    ul(
      { className: "evidence" },
      suggested.evidence.map((clue) => li(clue)),
    ),
    scene.mayWrite &&
      form(
        { className: "actions", onsubmit: correct },
        select({ name: "trigger", ariaLabel: "Trigger" }, option({ value: "" }, "As suggested"), kinds),
        input({
          name: "note",
          ariaLabel: "Why",
          placeholder: "Why, for your colleagues",
          maxLength: 500,
          value: episode.note,
        }),
        button({ className: "button" }, "Save"),
      ),
    fault,
  );
}

function shifts(claims, span) {
  const moved = claims
    .toSorted((x, y) => Math.abs(y.points) - Math.abs(x.points))
    .slice(0, 6)
    .sort((x, y) => y.points - x.points);
  const row = ({ claim, posts, share, baseline_share: before, points }) => [
    bar(claimColour(claim), share, opens(posts, { ...span, claim }, claimName(claim))),
    count(posts),
    percent(before),
    percent(share),
    signed(points),
  ];
  const body = moved.length
    ? table(["Claim", "Posts", "Before", "Now", "Points"], moved.map(row), "ranked")
    : message("Nothing to compare.");
  return card({ id: "shifts" }, [["Claims that shifted", small("as shares of contrarian posts")]], body);
}
