// The review queue: one post at a time, by the keyboard.

import { address, get, send } from "../api.js";
import { card, fill, find, message, note, notice, tag, tags } from "../dom.js";
import { count, counted } from "../format.js";
import { choices } from "../parts/choices.js";
import { onKey } from "../parts/keys.js";
import { identity, labelling, pickByKey } from "../parts/labelling.js";
import { postCard } from "../parts/post.js";
import { link } from "../view.js";

const { a, b, button, div, kbd, p } = tags;
const AT_ONCE = 50;
const ORDERS = { uncertain: "Least certain", repeated: "Most repeated", newest: "Newest" };

export const keyed = (text, key, onclick, disabled = false) =>
  button({ type: "button", className: "button", onclick, disabled }, text, kbd({ ariaHidden: true }, key));

export function review(scene) {
  const exported = a({ href: address("reviews", scene.selection), download: "" }, "Download the reviews");
  if (!scene.mayWrite) return notice("", "Only analysts can review. ", exported);
  const order = Object.hasOwn(ORDERS, scene.view.queue) ? scene.view.queue : null;
  const place = div({ id: "queue", className: "panel", tabIndex: -1 });
  const progress = p({ role: "status" });
  const past = []; // what was done to each post, so that it can be undone
  let posts = [];
  let waiting = 0;
  let busy = false;

  const skipped = () => past.filter(({ saved }) => !saved).length;
  const load = () => get("queue", { ...scene.selection, order, limit: AT_ONCE, offset: skipped() }, scene.signal);
  const take = (page) => {
    [posts, waiting] = [[...page.posts], page.count || skipped()];
    show();
  };
  const alone = (work) => async () => {
    if (busy || find("form[aria-busy=true]", place)) return;
    busy = true;
    await work().catch((error) => place.prepend(p({ className: "fault", role: "alert" }, error.message)));
    busy = false;
  };
  const next = async (saved) => {
    past.push({ post: posts.shift(), saved });
    waiting -= saved;
    if (posts.length) return show();
    fill(place);
    scene.watch(place, load, take);
  };
  const skip = alone(() => next(false));
  const undo = alone(async () => {
    const { post, saved } = past.at(-1);
    if (saved) await send("DELETE", "reviews", identity(scene, post));
    past.pop();
    posts.unshift(post);
    waiting += saved;
    show();
  });

  function show() {
    const [post] = posts;
    const back = keyed("Undo", "U", undo, !past.length);
    const hadFocus = place.contains(document.activeElement);
    fill(progress, b(`${count(past.length - skipped())} reviewed`), `${counted(waiting - skipped(), "text")} waiting`);
    if (!post) return fill(place, message("Nothing is left to review under these filters."), past.length > 0 && back);
    const copies = post.copies > 1 && tag(`Posted ${count(post.copies)} times`);
    fill(
      place,
      postCard(post, copies),
      labelling(scene, post, () => next(true), keyed("Skip", "J", skip), back),
    );
    if (hadFocus) place.focus({ preventScroll: true });
  }

  onKey(scene.signal, (key) => {
    if (key === "u" && past.length) return undo();
    if (!posts.length || busy) return false;
    const actions = {
      Enter: () => find("form", place).requestSubmit(),
      j: skip,
      v: () => find(".veil", place)?.click(),
    };
    actions[key]?.();
    if (key in actions) return true;
    if (!pickByKey(place, key)) return false;
    place.focus({ preventScroll: true }); // or Enter would go to whichever link was last clicked
    return true;
  });
  return [
    div({ className: "caption" }, progress, choices("Order of the queue", "queue", ORDERS, order)),
    card({}, null, scene.watch(place, load, take)),
    note(
      "Judge what the author says or endorses: quoting or mocking a claim is not making it. V shows blurred text. ",
      "These reviews stand beside the model's labels and can train a model. They change no share, which takes ",
      a({ href: link({ view: "audit" }) }, "an audit"),
      ". ",
      exported,
      ".",
    ),
  ];
}
