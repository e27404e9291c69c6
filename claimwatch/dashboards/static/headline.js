// The range's totals. The server sums them; nothing is worked out here.

import { bold, element, find } from "./dom.js";
import { count, counted, daysIn, interval, percent, rangeName } from "./format.js";

const NOT_SCORED = { off_topic: "off topic", language: "not in English", empty: "empty" };

export function showHeadline(total, range) {
  const { whole, partial } = total.days;
  const missing = daysIn(range) - whole - partial;
  const lapses = [partial && `${count(partial)} partial`, missing && `${count(missing)} with no data`];
  const unscored = Object.entries(total.not_scored_because ?? {}).map(
    ([reason, posts]) => `${count(posts)} ${NOT_SCORED[reason] ?? reason}`,
  );
  find("#headline h2").replaceChildren(bold(rangeName(range)), " Drag across a chart to pick days");
  find("#headline dl").replaceChildren(
    figure("Posts", count(total.posts), `${count(total.scored)} scored`, unscored.join(", ")),
    figure(
      "Contrarian share",
      percent(total.contrarian_share),
      "The model's estimate, of scored posts",
      total.scored && `${interval(total)}, sampling error only`,
    ),
    figure(
      "Contrarian posts",
      count(total.contrarian),
      `${percent(total.contrarian_share_of_all)} of all posts`,
    ),
    figure("Hate", percent(total.hate_share), `${count(total.hate)} of ${count(total.hate_scored)} checked`),
    figure(
      "Whole days",
      count(whole),
      `of ${counted(daysIn(range), "day")}`,
      lapses.filter(Boolean).join(", "),
    ),
  );
}

function figure(name, value, ...notes) {
  // With no value, the notes would be about nothing.
  const lines = value === count(null) ? ["No data"] : notes.filter(Boolean);
  const small = lines.map((line) => element("small", {}, line));
  return element(
    "div",
    {},
    element("dt", {}, name),
    element("dd", {}, element("strong", {}, value), ...small),
  );
}
