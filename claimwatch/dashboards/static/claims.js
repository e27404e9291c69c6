// The range's claims, most frequent first.

import { barRow, element, find, swatch } from "./dom.js";
import { count, counted, percent, rangeName } from "./format.js";
import { changeView } from "./view.js";

const card = find("#claims");

export const familyOf = (claim) => claim.split("_")[0];

export function showClaims({ total, range, taxonomy, claim }) {
  const ranked = total.contrarian ? Object.entries(total.claims).sort((a, b) => b[1] - a[1]) : [];
  const focused = card.contains(document.activeElement) && document.activeElement.value;
  const rows = ranked.map(([code, posts]) => {
    const colour = `family-${familyOf(code)}`;
    const button = element(
      "button",
      {
        type: "button",
        value: code,
        title: `${code}: ${taxonomy.families[familyOf(code)]}`,
        ariaPressed: code === claim,
        onclick: () => changeView({ claim: code === claim ? null : code }),
      },
      swatch(colour),
      taxonomy.claims[code],
    );
    return barRow(button, colour, posts / ranked[0][1], count(posts), percent(posts / total.contrarian));
  });
  const among = total.contrarian ? `, of ${counted(total.contrarian, "contrarian post")}` : "";
  find(".span", card).textContent = rangeName(range) + among;
  find("tbody", card).replaceChildren(...rows);
  find(".message", card).textContent = rows.length ? "" : `No ${total.scored ? "contrarian" : "scored"} posts in these days.`;
  if (focused) find(`[value="${focused}"]`, card)?.focus({ preventScroll: true });
}
