import { tags } from "../dom.js";
import { link } from "../view.js";

/** Links that each set one parameter of the URL. Unless `chosen` is one of them, the first is. */
export function choices(ariaLabel, name, labels, chosen) {
  const current = Object.hasOwn(labels, chosen) ? chosen : Object.keys(labels)[0];
  const choice = ([value, label]) =>
    tags.a({ href: link({ [name]: value }), ariaCurrent: value === current ? true : null }, label);
  return tags.div({ className: "switch", role: "group", ariaLabel }, Object.entries(labels).map(choice));
}
