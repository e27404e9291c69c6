// A selection's claims, and their families, most frequent first.

import { bar, card, message, table, tags } from "../dom.js";
import { count, percent } from "../format.js";
import { claimColour, claimName, familyPosts, taxonomy } from "../names.js";
import { link } from "../view.js";
import { opens } from "./numbers.js";

const SHOWN = 8;

function ranked(heading, rows, { contrarian }) {
  rows = rows
    .filter(([, , posts]) => posts)
    .sort((a, b) => b[2] - a[2])
    .slice(0, SHOWN);
  const row = ([claim, name, posts]) => [
    bar(claimColour(claim), posts / rows[0][2], opens(posts, { claim }, name)),
    count(posts),
    percent(posts / contrarian),
  ];
  return table([heading, "Posts", "Share"], rows.map(row), "ranked");
}

export function claims(scene) {
  const draw = (total) => {
    if (!total.contrarian) return message(`No ${total.scored ? "contrarian" : "scored"} posts in these days.`);
    const families = Object.entries(taxonomy.families).map(([code, name]) => [code, name, familyPosts(total, code)]);
    const each = Object.entries(total.claims).map(([code, posts]) => [code, claimName(code), posts]);
    return [ranked("Family", families, total), ranked("Leading claims", each, total)];
  };
  const all = tags.a({ href: link({ view: "claims" }) }, "All 18");
  return card(
    { id: "claims" },
    ["Claims", all],
    scene.panel(() => scene.ask("total", scene.selection), draw, { live: true }),
  );
}
