// Draw a random sample, review it blind, and read the corrected share.

import { get, send } from "../api.js";
import { card, fill, message, note, notice, table, tag, tags, tone } from "../dom.js";
import { count, counted, interval, moment, percent, rangeName } from "../format.js";
import { onKey } from "../parts/keys.js";
import { figure } from "../parts/numbers.js";
import { wording } from "../parts/post.js";
import { go, link } from "../view.js";
import { keyed } from "./review.js";

const { a, b, button, div, dl, form, h2, i, input, label, li, ol, p, progress, span } = tags;
const ANSWERS = { y: ["Contrarian", true], n: ["Not contrarian", false], "?": ["Cannot tell", null] };
const period = ({ first, last }) => ({ from: first, to: last });

export function audit(scene) {
  if (!scene.view.audit) return div({ className: "pair apart" }, start(scene), earlier(scene));
  const route = `audits/${encodeURIComponent(scene.view.audit)}`;
  const draw = (found) => (found.is_finished ? outcome(scene, route, found) : questions(scene, route, found));
  return scene.panel(() => scene.ask(route, scene.dataset), draw, { place: div({ className: "panel stack" }) });
}

function drawing(scene, days, { least, size, text }) {
  const fault = p({ className: "fault", role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    event.submitter.disabled = true;
    try {
      const { id } = await send("POST", "audits", scene.dataset, {
        ...days,
        size: event.target.elements.size.valueAsNumber,
      });
      go(link({ audit: id }));
    } catch (error) {
      fault.textContent = error.message;
      event.submitter.disabled = false;
    }
  };
  const posts = input({ name: "size", type: "number", min: least, max: 10_000, value: size, required: true });
  return [
    form(
      { className: "actions", onsubmit },
      label("Posts in the sample", posts),
      button({ className: "button primary" }, text),
    ),
    fault,
  ];
}

const start = (scene) =>
  card(
    {},
    `Audit ${rangeName(scene.range)}`,
    p("The model's share is biased, by an amount that differs from one period to the next. An audit measures that."),
    ol(
      { className: "evidence" },
      li("A random sample of the period's scored posts is drawn."),
      li("You say whether each is contrarian. The model's labels are hidden, so no text is blurred."),
      li("Your answers correct the model's share, with a 95% interval. Four times the posts halve its width."),
    ),
    scene.mayWrite
      ? drawing(scene, scene.range, { least: 30, size: 200, text: "Draw the sample" })
      : note("Only analysts can draw a sample."),
  );

function earlier(scene) {
  const row = (each) => [
    a({ href: link({ audit: each.id }) }, rangeName(period(each))),
    moment(each.drawn_at),
    each.is_finished
      ? tag(`${count(each.answered)} answered`, "good")
      : tag(`${count(each.answered)} of ${count(each.drawn)}`, "warning"),
  ];
  // The list's own counts take no account of posts that were deleted after the draw.
  const load = async () =>
    Promise.all((await scene.ask("audits", scene.dataset)).map(({ id }) => scene.ask(`audits/${id}`, scene.dataset)));
  const draw = (found) =>
    found.length
      ? table(["Period", "Drawn", "Progress"], found.map(row), "ruled")
      : message("This dataset has no audit yet.");
  return card({}, "Audits", scene.panel(load, draw, { live: true }));
}

/** No result is shown until the end: it would give away the model's answers, and tempt one to stop. */
function questions(scene, route, found) {
  const title = `Audit of ${rangeName(period(found))}`;
  if (!scene.mayWrite)
    return card({}, title, message(`${count(found.answered)} of ${counted(found.drawn, "post")} have been answered.`));
  const place = div({ id: "blind", className: "panel", tabIndex: -1 });
  const fault = p({ className: "fault", role: "alert" });
  let items = [];
  let at = 0;
  let busy = false;

  const answer = async (contrarian) => {
    if (busy || !items[at]) return;
    busy = true;
    try {
      await send("PUT", `${route}/posts/${items[at].id}`, scene.dataset, { contrarian });
      items[at].review = { contrarian };
      show(items.findIndex(({ review }) => !review));
    } catch (error) {
      if (error.status === 404) go(link({}), { replace: true }); // deleted since the draw
      fault.textContent = `Not saved. ${error.message}`;
    }
    busy = false;
  };
  const back = () => busy || (at > 0 && show(at - 1));

  function show(index) {
    if ((at = index) < 0) return go(link({}), { replace: true });
    const { text, review } = items[at];
    const done = items.filter((item) => item.review).length;
    const hadFocus = place.contains(document.activeElement);
    const choice = ([key, [name, value]]) =>
      Object.assign(
        keyed(name, key.toUpperCase(), () => answer(value)),
        review && { ariaPressed: review.contrarian === value },
      );
    fault.textContent = "";
    fill(
      place,
      div(
        { className: "tally" },
        span({ role: "status" }, `Post ${count(at + 1)} of ${count(items.length)}`),
        progress({ value: done, max: items.length, ariaLabel: "Answered" }),
      ),
      h2("Does the author make or endorse a contrarian claim?"),
      div({ className: "actions" }, Object.entries(ANSWERS).map(choice), keyed("Back", "U", back, !at)),
      fault,
      wording(text),
    );
    if (hadFocus) place.focus({ preventScroll: true });
  }

  onKey(scene.signal, (key) => (key === "u" ? back() : Object.hasOwn(ANSWERS, key) && answer(ANSWERS[key][1])));
  const begin = (drawn) => show((items = drawn).findIndex(({ review }) => !review));
  return [
    card(
      {},
      title,
      scene.watch(place, () => get(`${route}/posts`, scene.dataset, scene.signal), begin),
    ),
    note(
      "Contrarian: it denies warming, its human cause or its harm, or attacks the solutions, the science or the movement (",
      a({ href: link({ view: "claims" }), target: "_blank" }, "the 18 claims"),
      "). Quoting or mocking a claim is not making it. “Cannot tell” widens the interval. Each answer is saved at once.",
    ),
  ];
}

function outcome(scene, route, found) {
  const { corrected, reviews_alone: alone, model_share: share, flagged, others } = found;
  const days = period(found);
  const next = (view, text, kind = "") => a({ className: `button ${kind}`, href: link({ view, ...days }) }, text);
  const answers = (name, { posts, yes, no, unsure }) => [name, ...[posts, yes, no, unsure].map(count)];
  const stale = `${counted(found.arrived, "scored post")} came after the draw, and this audit says nothing of them.`;
  return [
    card(
      { className: "lead" },
      null,
      div(
        h2(`Audit of ${rangeName(days)}`),
        p(`${counted(found.counted, "blind review")}, drawn at random from ${counted(found.posts, "scored post")}.`),
      ),
      div({ className: "actions" }, next("overview", "Overview"), next("publish", "Publish", "primary")),
    ),
    found.arrived > 0 && notice("warning", stale, found.is_outdated && b(" That is too many for it to be published.")),
    card(
      { id: "outcome" },
      null,
      corrected
        ? [
            dl(
              { className: "figures" },
              figure(
                "Audited share",
                percent(corrected.share),
                `${interval(corrected.low, corrected.high)}, 95% interval`,
              ),
              figure("The model alone", percent(share), "Its errors are unknown without reviews"),
              figure("The reviews alone", percent(alone.share), `${interval(alone.low, alone.high)}, 95% interval`),
            ),
            intervals({
              Audited: ["accent", corrected],
              "The model alone": ["contrarian", { share, low: share, high: share }],
              "The reviews alone": ["expected", alone],
            }),
          ]
        : message("There are too few sure answers for a number."),
    ),
    div(
      { className: "pair" },
      card(
        {},
        "The model and the reviews",
        table(
          ["The model said", "Posts", "Reviews: yes", "No", "Unsure"],
          [answers("Contrarian", flagged), answers("Not contrarian", others)],
          "ruled",
        ),
      ),
      scene.mayWrite &&
        (found.is_outdated || found.drawn < found.posts) &&
        card(
          {},
          found.is_outdated ? "Audit the period anew" : "Narrow the interval",
          note(
            found.is_outdated
              ? "A new sample is drawn from all the posts held now."
              : "More posts are drawn for the same audit, and your answers are kept.",
          ),
          found.is_outdated
            ? drawing(scene, { ...days, again: true }, { least: 30, size: 200, text: "Draw a new sample" })
            : drawing(scene, days, {
                least: found.size + 1,
                size: Math.min(2 * found.size, 10_000),
                text: "Draw more",
              }),
        ),
    ),
  ];
}

function intervals(rows) {
  const top = Math.min(1, Math.ceil(Math.max(...Object.values(rows).map(([, { high }]) => high)) * 10.5) / 10) || 0.1;
  const along = (value) => `${(value / top) * 100}%`;
  const row = ([name, [colour, { share, low, high }]]) => [
    span(name),
    div({ ...tone(colour), "--low": along(low), "--high": along(high), "--share": along(share) }, i(), i()),
  ];
  const scale = [span(), p([0, top / 2, top].map((tick) => span(`${Math.round(tick * 100)}%`)))];
  return div({ className: "intervals", ariaHidden: true }, Object.entries(rows).map(row), scale);
}
