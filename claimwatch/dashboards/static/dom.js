// Elements are only ever built from text, so nothing that a post says can become markup.

export const find = (selector, within = document) => within.querySelector(selector);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const bold = (text) => element("b", {}, text);

export function swatch(colour, kind = "") {
  const made = element("i", { className: `swatch ${kind}` });
  made.style.setProperty("--colour", `var(--${colour})`);
  return made;
}

/** A table row whose first cell is `label`, over a bar of `length`, from 0 to 1. */
export function barRow(label, colour, length, ...cells) {
  label.className = "bar";
  label.style.setProperty("--colour", `var(--${colour})`);
  label.style.setProperty("--length", `${length * 100}%`);
  return element("tr", {}, ...[label, ...cells].map((cell) => element("td", {}, cell)));
}
