// A selection's totals. The server sums them; nothing is worked out here.

import { fill, tags } from "../dom.js";
import { count, counted, daysIn, interval, percent } from "../format.js";
import { NOT_SCORED } from "../names.js";
import { link } from "../view.js";
import { figure, opens } from "./numbers.js";

const { a, dl, section } = tags;

export function headline(scene) {
  const list = dl({ className: "figures" });
  const place = section({ id: "headline", className: "card", ariaLabel: "Totals" }, list);
  const has = {};
  const draw = (part) => (answer) => {
    has[part] = answer;
    if (has.total) fill(list, figures(has.total, has.audit, scene));
  };
  if (scene.hasShare)
    scene.watch(list, () => scene.askLater("corrected", scene.selection), draw("audit"), { live: true });
  return scene.watch(place, () => scene.ask("total", scene.selection), draw("total"), { live: true });
}

function figures(total, audit, { range, hasShare }) {
  const { whole, partial, gap } = total.days;
  const length = Math.max(daysIn(range), whole + partial + gap); // a feed can cover days that have no posts
  const missing = length - whole - partial;
  const lapses = [partial && `${count(partial)} partial`, missing && `${count(missing)} with no data`].filter(Boolean);
  const days = figure("Whole days", count(whole), `of ${counted(length, "day")}`, lapses.join(", "));
  if (total.posts == null)
    return [["Posts", "Contrarian share", "Audited share", "Hate"].map((name) => figure(name, "–", "No data")), days];
  const unscored = Object.entries(total.not_scored_because).map(
    ([why, posts]) => `${count(posts)} ${NOT_SCORED[why] ?? why}`,
  );
  return [
    figure("Posts", opens(total.posts, {}), [opens(total.scored, { scored: true }), " scored"], unscored.join(", ")),
    hasShare ? [estimated(total), audited(audit, range)] : figure("Contrarian share", "–", "The filter decides it"),
    figure("Hate", opens(total.hate, { hate: true }, percent(total.hate_share)), [
      opens(total.hate, { hate: true }),
      ` of ${count(total.hate_scored)} checked`,
    ]),
    days,
  ];
}

const estimated = (total) =>
  figure(
    "Contrarian share",
    opens(total.contrarian, { contrarian: true }, percent(total.contrarian_share)),
    ["The model's estimate: ", opens(total.contrarian, { contrarian: true }, counted(total.contrarian, "post"))],
    total.scored && `${interval(total.sampling_error_low, total.sampling_error_high)}, sampling error only`,
  );

function audited(audit, range) {
  if (audit === undefined) return figure("Audited share", "–");
  if (!audit)
    return figure(
      "Audited share",
      "–",
      "Not audited",
      a({ href: link({ view: "audit", ...range }) }, "Correct it with an audit"),
    );
  const { share, low, high } = audit.corrected;
  const answers = a({ href: link({ view: "audit", audit: audit.id }) }, counted(audit.counted, "blind review"));
  return figure("Audited share", percent(share), `${interval(low, high)}, 95% interval`, [
    "From ",
    answers,
    !audit.is_finished && " so far",
  ]);
}
