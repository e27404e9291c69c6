// Numbers that open the posts behind them.

import { notice, tags } from "../dom.js";
import { count } from "../format.js";
import { link, postsLink } from "../view.js";

const { a, b, dd, div, dt, small, strong } = tags;

/** With no posts there is nothing to open, and the link could only widen a filter. */
export const opens = (posts, filter, ...label) =>
  posts
    ? a({ className: "opens", href: postsLink(filter) }, label.length ? label : count(posts))
    : label.length
      ? label
      : count(posts);

export const figure = (name, value, ...notes) =>
  div(
    dt(name),
    dd(
      strong(value),
      notes.filter(Boolean).map((line) => small(line)),
    ),
  );

export const mixedBaseline = (models) =>
  models.length > 1 &&
  notice(
    "warning",
    b("Different models labelled these days and their baseline,"),
    " so a rise may be the models' doing.",
  );

/** `changes` says where a choice of one model leads, from a view that has no filters. */
export function mixedModels(models, changes = {}) {
  if (!(models?.length > 1)) return null;
  return notice(
    "warning mixed",
    b("Different models labelled these posts,"),
    " so a change in a share may be the models' doing. Show only ",
    models.map((model, n) => [n > 0 && " or ", a({ href: link({ ...changes, model }) }, model)]),
    ", or run ",
    tags.code("claimwatch rescore"),
    ".",
  );
}
