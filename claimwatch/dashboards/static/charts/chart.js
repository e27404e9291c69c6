// A chart that answers the pointer and the keys: a point opens its posts, and a drag picks days.

import { fill, swatch, tags } from "../dom.js";
import { count, counted, percent, pointName } from "../format.js";
import { go } from "../view.js";
import { dayOf } from "./calendar.js";
import { plot } from "./plot.js";

const { b, div, p, span } = tags;
const COVERAGE = { whole: "", partial: " (partial)", gap: ": no data" };
const MOVES = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowDown: [0, -1],
  ArrowUp: [0, 1],
  Home: [-1e9, 0],
  End: [1e9, 0],
};
const PIXELS_A_DRAG = 5;
const within = (value, length) => Math.max(0, Math.min(length - 1, value));

export class Chart {
  #content;
  #plot;
  #family; // the charts that share this one's points
  #at = null; // the index of a point, and of a series
  #press = null;
  #dragged = null; // the indexes at which the drag under way began, and is now
  #tip = div({ className: "tip", role: "status", hidden: true });
  #column = div({ className: "hovered", hidden: true });

  constructor(name, family, signal) {
    const ariaLabel = `Chart: ${name}. The arrow keys read it, and Enter opens the posts.`;
    const box = (this.element = div({ className: "chart", role: "group", tabIndex: 0, ariaLabel }, this.#tip));
    this.#family = family.add(this);
    const sizes = new ResizeObserver(() => this.#draw());
    sizes.observe(box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw(), { signal });
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      // It stays on the screen until the next view is ready.
      setTimeout(() => this.#plot?.destroy(), 1000);
    });
    const on = (type, listener) => box.addEventListener(type, (event) => this.#plot && listener(event), { signal });
    on("pointerdown", (event) => this.#down(event));
    on("pointermove", (event) => this.#move(event));
    on("pointerup", (event) => this.#up(event));
    on("keydown", (event) => this.#key(event));
    on("pointerleave", (event) => event.pointerType === "touch" || this.#read(null));
    on("blur", () => this.#read(null));
    on("pointercancel", () => {
      this.#drag((this.#press = null));
      this.#read(null);
    });
  }

  /** Each of `series` has a name, a colour, and functions from a point to its `value` and `posts`. */
  show(content) {
    this.#content = content;
    this.#draw();
  }

  get canvas() {
    return this.#plot?.ctx.canvas;
  }

  #draw() {
    this.#plot?.destroy();
    this.#plot = null;
    if (!this.#content?.points.length || !this.element.clientWidth) return;
    this.#plot = plot(this.element, this.#content, () => this.#selection());
    this.#plot.over.append(this.#column);
    if (this.#at) this.#read(this.#at[0] < this.#content.points.length ? this.#at : null);
  }

  #selection() {
    if (this.#dragged) return this.#dragged.toSorted((a, b) => a - b);
    const { points, isPicked } = this.#content;
    const inside = [...points.keys()].filter((at) => isPicked(points[at]));
    return inside.length && inside.length < points.length ? [inside[0], inside.at(-1)] : null;
  }

  #under({ clientX, clientY }) {
    const { left, top, width } = this.#plot.over.getBoundingClientRect();
    const { points, series } = this.#content;
    const index = within(Math.floor(((clientX - left) / width) * points.length), points.length);
    let rest = this.#plot.posToVal(clientY - top, "y");
    const stacked = [...series.keys()].filter((n) => series[n].value(points[index]));
    return [index, stacked.find((n) => (rest -= series[n].value(points[index])) <= 0) ?? stacked.at(-1) ?? 0];
  }

  #down(event) {
    if (event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    const at = this.#under(event);
    // A finger cannot hover, so its first tap only reads the point.
    this.#press = { x: event.clientX, at, opens: event.pointerType !== "touch" || at[0] === this.#at?.[0] };
    this.#read(at);
  }

  #move(event) {
    this.#read(this.#under(event));
    const isDrag = this.#dragged || Math.abs(event.clientX - this.#press?.x) > PIXELS_A_DRAG;
    if (isDrag) this.#drag([this.#press.at[0], this.#at[0]]);
  }

  #up() {
    const press = this.#press;
    this.#press = null;
    if (this.#dragged) {
      const [from, to] = this.#selection().map((index) => dayOf(this.#content.points[index]));
      this.#drag(null);
      go(this.#content.daysLink({ from, to }));
    } else if (press?.opens) this.#open(press.at);
  }

  #key(event) {
    const { points, series } = this.#content;
    if (event.key === "Enter" && this.#at) return this.#open(this.#at);
    if (!MOVES[event.key]) return;
    event.preventDefault();
    const [[index, which], [across, up]] = [this.#at ?? [points.length, 0], MOVES[event.key]];
    this.#read([within(index + across, points.length), within(which + up, series.length)]);
  }

  #open([index, which]) {
    const { points, series, pointLink } = this.#content;
    if (series[which].posts(points[index])) go(pointLink(points[index], series[which].filter));
  }

  #drag(indexes) {
    for (const chart of this.#family) {
      chart.#dragged = indexes;
      chart.#plot?.redraw(false);
    }
  }

  #read(at) {
    const { points, series, shares, details } = this.#content;
    for (const chart of this.#family) {
      chart.#at = chart === this ? at : null;
      chart.#tip.hidden = !chart.#at;
      chart.#column.hidden = !at;
      chart.#column.style.left = `${(at?.[0] / points.length) * 100}%`;
      chart.#column.style.width = `${100 / points.length}%`;
    }
    if (!at) return;

    const [point, chosen] = [points[at[0]], series[at[1]]];
    const line = (className, value, ...name) => p({ className }, span(name), b(value));
    const row = (each) =>
      line(
        each === chosen ? "" : "quiet",
        (shares ? percent : count)(each.value(point)),
        swatch(each.colour),
        each.name,
      );
    const posts = chosen.posts(point);
    fill(
      this.#tip,
      b(pointName(point) + COVERAGE[point.coverage]),
      point.coverage !== "gap" && [
        series.toReversed().map(row),
        details(point).map(([name, value]) => line("quiet", value, name)),
        posts > 0 && p({ className: "opens" }, `Open ${counted(posts, "post")}`),
      ],
    );
    const { offsetLeft, offsetWidth } = this.#plot.over;
    const x = offsetLeft + ((at[0] + 0.5) / points.length) * offsetWidth;
    const room = this.element.clientWidth - this.#tip.offsetWidth;
    this.#tip.style.left = `${Math.max(0, x + 18 <= room ? x + 18 : x - 18 - this.#tip.offsetWidth)}px`;
  }
}
