// A chart that answers the pointer: hovering reads a day, and dragging picks a range.

import { bold, element, swatch } from "./dom.js";
import { count, dayName, percent } from "./format.js";
import { plot } from "./plot.js";
import { changeView } from "./view.js";

const COVERAGE = { whole: "", partial: " (partial day)", gap: ": no data" };

const charts = [];
let dragged = null; // the indexes at which the drag under way began, and is now

export class Chart {
  #container;
  #content;
  #plot;
  #tip = element("div", { className: "tip", hidden: true });
  #column = element("div", { className: "hovered", hidden: true });

  constructor(container) {
    this.#container = container;
    charts.push(this);
    new ResizeObserver(() => this.#draw()).observe(container);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());

    container.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !this.#plot) return;
      container.setPointerCapture(event.pointerId);
      dragged = [this.#indexAt(event), this.#indexAt(event)];
      this.#hover(dragged[0]);
    });
    container.addEventListener("pointermove", (event) => {
      if (!this.#plot) return;
      this.#hover(this.#indexAt(event));
      if (dragged) Chart.#drag([dragged[0], this.#indexAt(event)]);
    });
    container.addEventListener("pointerup", (event) => {
      if (!dragged) return;
      const [from, to] = this.#selection().map((index) => this.#content.days[index].day);
      // A finger cannot hover, so a tap only reads the day.
      if (event.pointerType === "touch" && from === to) return Chart.#drag(null);
      dragged = null;
      changeView({ from, to });
    });
    container.addEventListener("pointercancel", () => {
      Chart.#drag(null);
      this.#hover(null);
    });
    container.addEventListener("pointerleave", (event) => {
      if (event.pointerType !== "touch") this.#hover(null);
    });
  }

  /** `series` have a name, a colour and a function from a day to its value, or to null. */
  show(content) {
    this.#content = content;
    this.#draw();
  }

  static #drag(indexes) {
    dragged = indexes;
    for (const chart of charts) chart.#plot?.redraw(false);
  }

  #draw() {
    this.#plot?.destroy();
    this.#plot = null;
    this.#tip.hidden = this.#column.hidden = true;
    if (!this.#content?.days.length || !this.#container.clientWidth) return;
    this.#plot = plot(this.#container, this.#content, () => this.#selection());
    this.#plot.over.append(this.#column);
    this.#container.append(this.#tip);
  }

  #selection() {
    if (dragged) return dragged.toSorted((a, b) => a - b);
    const { days, picked } = this.#content;
    const inside = [...days.keys()].filter((at) => picked?.from <= days[at].day && days[at].day <= picked.to);
    return inside.length && inside.length < days.length ? [inside[0], inside.at(-1)] : null;
  }

  #indexAt({ clientX }) {
    const { left, width } = this.#plot.over.getBoundingClientRect();
    const { length } = this.#content.days;
    return Math.max(0, Math.min(length - 1, Math.floor(((clientX - left) / width) * length)));
  }

  #hover(index) {
    for (const chart of charts) {
      chart.#tip.hidden = index == null || chart !== this;
      chart.#column.hidden = index == null;
    }
    if (index == null) return;
    const { days, series, shares, details } = this.#content;
    for (const chart of charts) {
      chart.#column.style.left = `${(index / days.length) * 100}%`;
      chart.#column.style.width = `${100 / days.length}%`;
    }

    const day = days[index];
    const line = (value, ...name) => element("p", {}, element("span", {}, ...name), bold(value));
    const lines = () => [
      ...series.toReversed().map(({ name, colour, value }) => line((shares ? percent : count)(value(day)), swatch(colour), name)),
      ...(details?.(day) ?? []).map(([name, value]) => line(value, name)),
    ];
    this.#tip.replaceChildren(bold(dayName(day.day) + COVERAGE[day.coverage]), ...(day.coverage === "gap" ? [] : lines()));

    const { offsetLeft, offsetWidth } = this.#plot.over;
    const x = offsetLeft + ((index + 0.5) / days.length) * offsetWidth;
    const room = this.#container.clientWidth - this.#tip.offsetWidth;
    this.#tip.style.left = `${Math.max(0, x + 18 <= room ? x + 18 : x - 18 - this.#tip.offsetWidth)}px`;
  }
}
