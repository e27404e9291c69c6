// Draw days with uPlot: stacked bars, or a line in a band, over the marks for coverage.

import { dateLabels } from "./calendar.js";
import { compact } from "./format.js";

const FONT = "Inter, system-ui, sans-serif";
const AXIS_WIDTH = 42;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** `selection()` gives the first and last index of the days to highlight, or nothing. */
export function plot(container, { days, series, band, shares }, selection) {
  const labels = dateLabels(days, container.clientWidth - AXIS_WIDTH);
  const marks = band ? line(days, series[0], band) : bars(days, series);
  const axis = { stroke: colour("muted"), font: `11px ${FONT}`, ticks: { show: false } };
  const options = {
    width: container.clientWidth,
    height: container.clientHeight,
    padding: [8, 4, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: () => [-0.5, days.length - 0.5] },
      y: { range: (_, __, most) => [0, shares ? Math.min(1, most * 1.05 || 0.01) : Math.max(most * 1.05, 1)] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        grid: { show: false },
        splits: () => [...labels.keys()],
        values: () => [...labels.values()],
      },
      {
        ...axis,
        size: AXIS_WIDTH,
        space: 34,
        grid: { stroke: colour("grid"), width: 1 },
        incrs: [...Array(13).keys()]
          .flatMap((power) => [1, 2, 5].map((digit) => Number(`${digit}e${power - 4}`)))
          .filter((step) => shares || step >= 1),
        values: (_, ticks) => ticks.map((tick) => (shares ? `${compact(tick * 100)}%` : compact(tick))),
      },
    ],
    series: [{}, ...marks.map(({ style }) => ({ points: { show: false }, ...style }))],
    bands: band ? [{ series: [1, 2], fill: colour("interval") }] : [],
    hooks: { draw: [(u) => markCoverage(u, days, band), (u) => markSelection(u, selection())] },
  };
  return new uPlot(options, [[...days.keys()], ...marks.map(({ values }) => values)], container);
}

/** Running totals, tallest first, so that each bar is drawn over the one that it is part of. */
function bars(days, series) {
  const paths = uPlot.paths.bars({ size: [0.78, 56], radius: series.length > 1 ? 0 : 0.18 });
  let below = days.map(() => 0);
  const stacked = series.map(({ colour: name, value }) => {
    below = days.map((day, index) => (value(day) == null ? null : below[index] + value(day)));
    return { values: below, style: { fill: colour(name), width: 0, paths } };
  });
  return stacked.reverse();
}

function line(days, { colour: name, value }, band) {
  const values = days.map(value);
  const stroke = colour(name);
  // A day between two gaps has no line to be seen by.
  const alone = [...values.keys()].filter((at) => values[at] != null && values[at - 1] == null && values[at + 1] == null);
  return [
    ...band.map((edge) => ({ values: days.map(edge), style: { stroke: "transparent" } })),
    { values, style: { stroke, width: 2, points: { show: false, filter: alone, size: 6, fill: stroke } } },
  ];
}

/** The left edge and the width, in canvas pixels, of the days from one index to another. */
function extent(u, first, last) {
  const each = u.bbox.width / u.data[0].length;
  return [u.bbox.left + first * each, (last - first + 1) * each];
}

function markCoverage(u, days, isLine) {
  const { ctx, bbox } = u;
  ctx.save();
  ctx.font = `${11 * devicePixelRatio}px ${FONT}`;
  ctx.textAlign = "center";
  const [gap, muted, stripe] = [colour("gap"), colour("muted"), stripes(ctx, isLine ? "neutral" : "stripe")];
  let first = 0;
  days.forEach(({ coverage }, last) => {
    if (days[last + 1]?.coverage === coverage) return;
    const [left, width] = extent(u, first, last);
    first = last + 1;
    if (coverage === "whole") return;
    ctx.fillStyle = coverage === "gap" ? gap : stripe;
    ctx.fillRect(left, bbox.top, width, bbox.height);
    if (coverage === "gap" && width > 52 * devicePixelRatio) {
      ctx.fillStyle = muted;
      ctx.fillText("No data", left + width / 2, bbox.top + bbox.height / 2);
    }
  });
  ctx.restore();
}

function stripes(ctx, name) {
  const side = Math.round(5 * devicePixelRatio);
  const tile = new OffscreenCanvas(side, side).getContext("2d");
  tile.fillStyle = colour(name);
  tile.fillRect(0, 0, side, side * (name === "stripe" ? 0.5 : 0.2));
  const pattern = ctx.createPattern(tile.canvas, "repeat");
  pattern.setTransform(new DOMMatrix().rotate(-45));
  return pattern;
}

function markSelection(u, selection) {
  if (!selection) return;
  const { ctx, bbox } = u;
  const [left, width] = extent(u, ...selection);
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.fillStyle = colour("accent");
  ctx.globalAlpha = 0.1;
  ctx.fillRect(left, bbox.top, width, bbox.height);
  ctx.globalAlpha = 0.7;
  for (const edge of [left, left + width]) {
    ctx.fillRect(Math.round(edge - devicePixelRatio / 2), bbox.top, devicePixelRatio, bbox.height);
  }
  ctx.restore();
}
