// The five families and their eighteen claims: what each says, how often, and where it is answered.

import { card, outside, swatch, tags, tone } from "../dom.js";
import { count, percent, ratio } from "../format.js";
import { claimColour, claimsOf, familyPosts, taxonomy } from "../names.js";
import { mixedModels, opens } from "../parts/numbers.js";
import { link } from "../view.js";

const { a, div, h3, li, p, small, span, strong, ul } = tags;

export const rebuttal = (code) =>
  outside(taxonomy.claims[code].rebuttal, `Rebuttal: ${taxonomy.claims[code].rebuttal_by}`);

export function claims(scene) {
  const draw = (total) => {
    const most = Math.max(1, ...Object.values(total.claims ?? {}));
    const share = (posts) => (total.contrarian ? `${percent(ratio(posts, total.contrarian))} of contrarian posts` : "");
    const row = (claim) => {
      const { name, description } = taxonomy.claims[claim];
      const posts = total.claims?.[claim];
      const chart =
        posts > 0 && a({ href: link({ view: "overview", claim }), ariaLabel: `Chart it: ${name}` }, "Chart it");
      return li(
        div(
          h3(opens(posts, { claim }, name), small(claim)),
          p(description),
          p({ className: "ways" }, rebuttal(claim), chart),
        ),
        div(
          strong(opens(posts, { claim })),
          span({ className: "meter", ...tone(claimColour(claim)), "--length": `${((posts ?? 0) / most) * 100}%` }),
          small(share(posts)),
        ),
      );
    };
    const family = ([code, name]) => {
      const posts = total.claims && familyPosts(total, code);
      const sum = p(
        { className: "note" },
        opens(posts, { claim: code }, `${count(posts)} posts`),
        total.contrarian > 0 && `, ${share(posts)}`,
      );
      return card(
        {},
        [[swatch(claimColour(code)), name], sum],
        ul({ className: "described" }, claimsOf(code).map(row)),
      );
    };
    return [mixedModels(total.models), Object.entries(taxonomy.families).map(family)];
  };
  return scene.panel(() => scene.ask("total", scene.selection), draw, {
    place: div({ className: "panel stack" }),
    live: true,
  });
}
