// Elements are only ever built from text, so nothing that a post says can become markup.

export const find = (selector, within = document) => within.querySelector(selector);

/** Lists are flattened, and what is false, null or empty is left out. */
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

/** `tags.p({ className: "note" }, "Text")`. The properties are optional; "--x" sets a CSS variable. */
export const tags = new Proxy(
  {},
  {
    get:
      (_, tag) =>
      (...parts) =>
        element(tag, parts),
  },
);

function element(tag, parts) {
  const made = document.createElement(tag);
  const properties = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) made.style.setProperty(name, value);
    else if (value != null) made[name] = value;
  }
  fill(made, parts);
  return made;
}

export const tone = (colour) => ({ "--colour": `var(--${colour})` });
export const swatch = (colour, kind = "") => tags.i({ className: `swatch ${kind}`, ...tone(colour) });
export const tag = (text, colour = "muted") => tags.span({ className: "tag", ...tone(colour) }, text);
export const note = (...text) => tags.p({ className: "note" }, text);
export const message = (...text) => tags.p({ className: "message" }, text);
export const notice = (kind, ...text) => tags.p({ className: `notice ${kind}` }, text);

export function card(properties, title, ...body) {
  const [name, ...tools] = [title].flat();
  const head = name && tags.div({ className: "title" }, tags.h2(name), tools);
  return tags.section({ ...properties, className: `card ${properties.className ?? ""}` }, head, body);
}

export function table(heads, rows, className = "") {
  const { table, thead, tbody, tr, th, td } = tags;
  const body = rows.map((cells) => tr(cells.map((cell) => td(cell))));
  return table({ className }, thead(tr(heads.map((head) => th(head)))), tbody(body));
}

/** A table's first cell, over a bar of `length`, from 0 to 1. */
export const bar = (colour, length, ...label) =>
  tags.span({ className: "bar", ...tone(colour), "--length": `${length * 100}%` }, label);

/** Only http(s) is ever a link, and the other site learns nothing of this one. */
export function outside(url, ...label) {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return null;
  return tags.a({ href: url, target: "_blank", rel: "noopener noreferrer nofollow" }, label);
}

/** Redraw, and give the focus back to whatever stands where it was. */
export function keepingFocus(within, redraw) {
  const focusable = () => [...within.querySelectorAll("a, button, input, select, [tabindex]")];
  const place = focusable().indexOf(document.activeElement);
  redraw();
  if (!within.contains(document.activeElement)) focusable()[place]?.focus({ preventScroll: true });
}
