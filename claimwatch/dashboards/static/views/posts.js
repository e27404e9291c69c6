// The posts behind a number.

import { card, message, notice, tags } from "../dom.js";
import { count, counted } from "../format.js";
import { taxonomy } from "../names.js";
import { choices } from "../parts/choices.js";
import { onKey } from "../parts/keys.js";
import { labelling, pickByKey } from "../parts/labelling.js";
import { postCard } from "../parts/post.js";
import { link } from "../view.js";
import { rebuttal } from "./claims.js";

const { a, b, button, div, h2, span } = tags;
const A_PAGE = 50;
const LAST_PAGE = 200; // as far as the API pages
const ORDERS = { newest: "Newest", oldest: "Oldest", likeliest: "Most contrarian", most_shared: "Most shared" };

export function posts(scene) {
  const { claim, order } = scene.view;
  const page = Math.min(Math.max(Number.parseInt(scene.view.page) || 1, 1), LAST_PAGE);
  const asked = {
    ...scene.selection,
    order: Object.hasOwn(ORDERS, order) ? order : null,
    limit: A_PAGE,
    offset: (page - 1) * A_PAGE,
  };
  const draw = ({ count: all, posts }) => {
    const next = (view, text) => all > 0 && a({ className: "button", href: link({ view }) }, text);
    const turn = (to, text) => a({ className: "button", href: link({ page: to }) }, text);
    const more = asked.offset + posts.length < all;
    return [
      div(
        { className: "title" },
        h2({ id: "count" }, counted(all, "post")),
        div(
          { className: "actions" },
          choices("Order", "order", ORDERS, order),
          scene.mayWrite && next("review", "Review"),
          next("publish", "Export"),
        ),
      ),
      posts.length
        ? posts.map((post) => correctable(scene, post))
        : message(all ? "There are no posts on this page." : "No post meets these filters."),
      (page > 1 || more) &&
        div(
          { className: "pager" },
          page > 1 && turn(page - 1, "Previous"),
          posts.length > 0 && span(`${count(asked.offset + 1)}–${count(asked.offset + posts.length)} of ${count(all)}`),
          more &&
            (page < LAST_PAGE ? turn(page + 1, "Next") : span("Export them, or narrow the filters, for the rest.")),
        ),
    ];
  };
  onKey(scene.signal, (key) => {
    const edited = document.activeElement.closest(".post:has(.labelling)");
    return edited && pickByKey(edited, key);
  });
  const known = Object.hasOwn(taxonomy.claims, claim) && taxonomy.claims[claim];
  return [
    known && notice("", b(`${known.name}.`), ` ${known.description} `, rebuttal(claim)),
    card(
      {},
      null,
      scene.panel(() => scene.ask("posts", asked), draw),
    ),
  ];
}

function correctable(scene, post) {
  const close = (review) => {
    const next = correctable(scene, { ...post, review });
    shown.replaceWith(next);
    next.querySelector(".correct").focus({ preventScroll: true });
  };
  const open = ({ target }) => {
    target.remove();
    const cancel = button({ type: "button", className: "button", onclick: () => close(post.review) }, "Cancel");
    shown.appendChild(labelling(scene, post, close, cancel)).elements[0].focus();
  };
  const shown = postCard(post, scene.mayWrite && button({ className: "plain correct", onclick: open }, "Edit labels"));
  return shown;
}
