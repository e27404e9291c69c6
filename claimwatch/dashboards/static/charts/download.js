// A chart as a file. It will be seen away from the page, so it carries its own caveats.

import { tags } from "../dom.js";
import { FONT, colour } from "./plot.js";

const MARGIN = 20;
const LINE = 18;

function save(blob, download) {
  const href = URL.createObjectURL(blob);
  tags.a({ href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `columns` maps a name to a function of a point. A gap's cells are empty. */
export function saveData(name, points, columns) {
  const cell = (value) =>
    typeof value === "string" ? `"${value.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"` : (value ?? "");
  const rows = [Object.keys(columns), ...points.map((point) => Object.values(columns).map((of) => of(point)))];
  save(
    new Blob(
      rows.map((row) => `${row.map(cell)}\r\n`),
      { type: "text/csv" },
    ),
    `${name}.csv`,
  );
}

export async function saveImage(name, chart, { title, keys, caption }) {
  const { clientWidth: width, clientHeight: height } = chart;
  const measure = new OffscreenCanvas(1, 1).getContext("2d");
  measure.font = `12px ${FONT}`;
  let [x, y] = [0, 26];
  // Lay out pieces from the left, and wrap where the chart ends.
  const flow = (text, lead, trail) => {
    const length = lead + measure.measureText(text).width;
    if (x && x + length > width) [x, y] = [0, y + LINE];
    x += length + trail;
    return { text, x: x - length - trail, y };
  };
  const legend = keys.map((key) => ({ ...key, ...flow(key.name, 15, 14) }));
  const top = y + (keys.length ? LINE : 0);
  [x, y] = [0, top + height + 8];
  const words = caption.split(" ").map((word) => flow(word, 0, 3.4));

  const canvas = new OffscreenCanvas(...[width, y + LINE].map((side) => (side + 2 * MARGIN) * devicePixelRatio));
  const ctx = canvas.getContext("2d");
  const write = (text, left, down, ink) => {
    ctx.fillStyle = colour(ink);
    ctx.fillText(text, left, down);
  };
  ctx.fillStyle = colour("card");
  ctx.fillRect(0, 0, canvas.width, canvas.height);
  ctx.scale(devicePixelRatio, devicePixelRatio);
  ctx.translate(MARGIN, MARGIN);
  ctx.textBaseline = "top";
  ctx.font = `620 16px ${FONT}`;
  write(title, 0, 0, "text");
  ctx.font = measure.font;
  for (const key of legend) {
    ctx.fillStyle = colour(key.colour);
    ctx.fillRect(key.x, key.y + 1, 10, 10);
    write(key.text, key.x + 15, key.y, "muted");
  }
  ctx.drawImage(chart, 0, top, width, height);
  for (const word of words) write(word.text, word.x, word.y, "muted");
  save(await canvas.convertToBlob(), `${name}.png`);
}
