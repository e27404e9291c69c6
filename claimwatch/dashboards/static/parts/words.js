// The terms that rose in the picked days, or in the latest if none are picked.

import { bar, card, message, note, table, tags } from "../dom.js";
import { addDays, count, counted, percent, rangeName, times } from "../format.js";
import { choices } from "./choices.js";
import { mixedBaseline, opens } from "./numbers.js";

const TERMS = 10;

export function words(scene) {
  const { view, held, picked } = scene;
  const range = picked ?? { from: [held.first, addDays(held.last, -6)].sort()[1], to: held.last };
  const contrarian = view.among === "contrarian" && !view.contrarian ? { contrarian: true } : {};
  const load = () => scene.askLater("words", { ...scene.filters, ...range, ...contrarian, top: TERMS });
  const among = choices("Posts to count", "among", { all: "All", contrarian: "Contrarian" }, view.among);
  const draw = ({ posts, baseline, spikes, models }) => {
    if (!posts) return message("No such posts in these days.");
    if (!baseline.length) return message("There are no other days to compare with. Pick a shorter range.");
    const before = rangeName({ from: baseline[0], to: baseline.at(-1) });
    return [
      mixedBaseline(models),
      wordTable(spikes, { ...range, ...contrarian }),
      note(`${counted(posts, "post")}, against ${counted(baseline.length, "day")} in ${before}.`),
    ];
  };
  const title = ["Rising words", tags.small(picked ? "" : rangeName(range))];
  return card({ id: "words" }, [title, !view.contrarian && among], scene.panel(load, draw, { live: true }));
}

export function wordTable(spikes, filter) {
  if (!spikes.length) return message("No term rose by more than chance would explain.");
  const most = Math.max(...spikes.map(({ posts }) => posts));
  const row = (spike) => {
    const title =
      `In ${percent(spike.share)} of posts, against ${percent(spike.baseline_share)} in the baseline. ` +
      `p ${spike.p_value > 1e-300 ? `= ${spike.p_value.toExponential(1)}` : "< 1e-300"}, corrected for multiple tests.`;
    const term = opens(spike.posts, { ...filter, word: spike.term }, tags.bdi({ title }, spike.term));
    const rise = spike.baseline_posts ? times(spike.share / spike.baseline_share) : "new";
    return [
      bar(filter.contrarian ? "contrarian" : "accent", spike.posts / most, term),
      count(spike.posts),
      count(spike.accounts),
      rise,
    ];
  };
  return table(["Term", "Posts", tags.span({ title: "An estimate" }, "≈ Accounts"), "Rise"], spikes.map(row), "ranked");
}
