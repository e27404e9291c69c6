// What stands beside every view: the dataset, the way to the others, and how collection is going.

import { fill, find, keepingFocus, swatch, tags } from "./dom.js";
import { ago, clock, counted, daysIn } from "./format.js";
import { icon } from "./icons.js";
import { logOut } from "./login.js";
import { link } from "./view.js";
import { VIEWS } from "./views/index.js";

const { a, b, button, div, option, span } = tags;
const POSTS_TO_RANK = 150_000;
let written;

export function showFrame({ view, user, held, picked }, { datasets, invented, with_videos }) {
  const names = [...new Set([...datasets.map(({ name }) => name), ...with_videos, view.dataset])];
  // Writing the same again would close an open menu.
  if (written === (written = JSON.stringify([view, user, names]))) return;
  fill(
    find("#dataset"),
    names.map((value) => option({ value, selected: value === view.dataset }, value)),
  );
  find("#invented").hidden = !invented.includes(view.dataset);
  find(".brand").href = `?${new URLSearchParams({ dataset: view.dataset })}`;

  const here = VIEWS[view.view].under ?? view.view;
  const way = ([name, { title }]) =>
    a(
      {
        href: link({ view: name, audit: null, video: null, ...(name === "review" && !picked && fewerDays(held)) }),
        ariaCurrent: name === here ? "page" : null,
      },
      icon(name),
      title,
    );
  const groups = Map.groupBy(
    Object.entries(VIEWS).filter(([, { group }]) => group),
    ([, { group }]) => group,
  );
  keepingFocus(find("nav"), () =>
    fill(
      find("nav"),
      [...groups].map(([group, views]) => div(span(group), views.map(way))),
    ),
  );
  const { offsetLeft, offsetWidth } = find("nav [aria-current]");
  find("nav").scrollLeft = offsetLeft + (offsetWidth - innerWidth) / 2;

  const role = user.role === "reader" ? " (read only)" : "";
  fill(find("#user"), user.name && [span(user.name, role), button({ className: "plain", onclick: logOut }, "Log out")]);
}

/** Ranking every text of a large dataset is slow, so the queue opens on its latest days. */
function fewerDays(held) {
  if (!(held?.posts > POSTS_TO_RANK)) return null;
  return { latest: Math.ceil((POSTS_TO_RANK / held.posts) * daysIn({ from: held.first, to: held.last })) };
}

export async function showCollection(scene) {
  const { state, collected_until: until, waiting, troubled } = await scene.ask("collection", scene.dataset);
  const [colour, name, detail] = {
    archive: ["neutral", scene.held ? "Archive" : "No posts", null],
    healthy: ["good", "Collecting", until && `Last heard ${ago(until)}.`],
    late: ["warning", "Collection is late", until && `Last heard ${ago(until)}.`],
    stopped: ["bad", "Collection has stopped", until && `Last heard ${ago(until)}.`],
  }[state];
  const cluster = [
    troubled.length > 0 && span(`In trouble: ${troubled.join(", ")}.`),
    waiting > 0 && span(`${counted(waiting, "message")} waiting.`),
  ];
  fill(find("#collection"), b(swatch(colour, "dot"), name), span(detail), cluster);
  find("#updated").textContent = `Updated ${clock(new Date())}`;
}
