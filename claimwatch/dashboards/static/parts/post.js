// One post and its labels. Its text is only ever text, apart from the http(s) links in it.

import { fill, outside, tag, tags } from "../dom.js";
import { capital, counted, moment } from "../format.js";
import { HATE_TARGETS, NOT_SCORED, NO_CLAIM, STANCES, claimColour, claimName } from "../names.js";
import { link } from "../view.js";

const { a, article, bdi, button, div, p, small, span, time } = tags;
const ADDRESSEES = /^(?:@[\w.@-]+ +)*/;
const MANY_ADDRESSEES = 120; // characters
const URLS = /(https?:\/\/[^\s<>"]*[^\s<>".,:;!?)\]'…])/i;

/** Hateful text is blurred, and hidden from screen readers, until it is asked for. */
export function wording(text, isHateful) {
  // A reply can open with fifty handles, which would bury what it says.
  const [handles] = text.match(ADDRESSEES);
  const long = handles.length > MANY_ADDRESSEES && { className: "addressees many", title: handles };
  const linked = () =>
    p(
      { dir: "auto" },
      handles && span(long || { className: "addressees" }, handles),
      text
        .slice(handles.length)
        .split(URLS)
        .map((piece, n) => (n % 2 && outside(piece, piece)) || piece),
    );
  const place = div({ className: "wording" });
  const reveal = () => {
    fill(place, linked());
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
  };
  const veil = button({ type: "button", className: "veil", onclick: reveal }, span("May be hateful. Show the text"));
  fill(place, isHateful ? [p({ className: "blurred", dir: "auto", inert: true }, text), veil] : linked());
  return place;
}

export function labelTags({
  claim,
  contrarian,
  p_contrarian: chance,
  stance,
  hate,
  hate_target: target,
  not_scored: why,
}) {
  return [
    why && tag(`Not scored: ${NOT_SCORED[why] ?? why}`),
    claim && claim !== NO_CLAIM && tag(claimName(claim), claimColour(claim)),
    contrarian === false && tag("No claim"),
    STANCES[stance] && tag(STANCES[stance].name, STANCES[stance].colour),
    hate && tag(target ? `Hate: ${HATE_TARGETS[target].name.toLowerCase()}` : "Hate", "bad"),
    chance != null && small(`P(contrarian) ${chance.toFixed(2)}`),
  ];
}

export function postCard(post, ...more) {
  const { author, author_id: id, platform, created_at: dateTime, review } = post;
  // As the store names it, which lowers only ASCII.
  const account = `${platform ?? ""}:${id ?? author?.replace(/[A-Z]/g, (letter) => letter.toLowerCase())}`;
  const name = bdi(author ? `@${author}` : (id ?? "Unknown account"));
  const reach = [post.likes && counted(post.likes, "like"), post.reposts && counted(post.reposts, "repost")];
  const reviewed = review && [review.contrarian == null && tag("Claim unclear"), labelTags(review)];
  return article(
    { className: "post" },
    div(
      { className: "byline" },
      author || id
        ? a({ className: "author", href: link({ view: "posts", account }) }, name)
        : span({ className: "author" }, name),
      [platform && capital(platform), post.is_repost && "Repost", ...reach].filter(Boolean).map((fact) => span(fact)),
      time({ dateTime }, moment(dateTime)),
      outside(post.url ?? "", "Original"),
    ),
    wording(post.text, review?.hate ?? post.hate),
    div({ className: "labels" }, review && span("Model"), labelTags(post), more),
    review && div({ className: "labels reviewed" }, span("Reviewed"), reviewed),
  );
}
