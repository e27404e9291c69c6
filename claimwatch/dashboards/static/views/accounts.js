import { bar, card, message, note, table, tag, tags } from "../dom.js";
import { count, percent } from "../format.js";
import { claimColour, claimName } from "../names.js";
import { opens } from "../parts/numbers.js";

const TOP = 50;

export const accounts = (scene) => mostActive(scene, {}, TOP);

export function mostActive(scene, days, top) {
  const draw = (found) => {
    if (!found.length) return message("No such post names its account.");
    if (found.length === top && found[0].posts === 1) return message("No account posted more than once.");
    const row = ({ id: account, author, posts, distinct_texts, active_days, contrarian, contrarian_share, claims }) => {
      const [claim, times] = Object.entries(claims)[0] ?? [];
      return [
        bar("accent", posts / found[0].posts, opens(posts, { ...days, account }, tags.bdi(`@${author}`))),
        count(posts),
        count(distinct_texts),
        count(active_days),
        opens(contrarian, { ...days, account, contrarian: true }),
        percent(contrarian_share),
        claim &&
          opens(times, { ...days, account, claim }, tag(`${claimName(claim)} · ${count(times)}`, claimColour(claim))),
      ];
    };
    return table(
      ["Account", "Posts", "Distinct texts", "Active days", "Contrarian", "Share", "Main claim"],
      found.map(row),
      "ranked",
    );
  };
  return card(
    { id: "accounts" },
    "Most active accounts",
    note("Many posts and few distinct texts suggest automation, but do not prove it."),
    scene.panel(() => scene.askLater("accounts", { ...scene.selection, ...days, top }), draw),
  );
}
