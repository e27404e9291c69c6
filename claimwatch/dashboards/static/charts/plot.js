// Draw with uPlot: stacked bars, or a line in a band, under the marks for coverage and episodes.

import { compact } from "../format.js";
import { labelsOf } from "./calendar.js";

export const FONT = "Inter, system-ui, sans-serif";
const AXIS_WIDTH = 42;
const STRIP = 4; // above the plot, for episodes

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** `selection()` gives the first and last index of the points to highlight, or nothing. */
export function plot(container, { points, series, band, shares, inEpisode }, selection) {
  const labels = labelsOf(points, container.clientWidth - AXIS_WIDTH);
  const marks = band ? line(points, series[0], band) : bars(points, series);
  const axis = { stroke: colour("muted"), font: `11px ${FONT}`, ticks: { show: false } };
  const options = {
    width: container.clientWidth,
    height: container.clientHeight,
    padding: [3 * STRIP, 4, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: () => [-0.5, points.length - 0.5] },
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
    bands: band ? [{ series: [1, 2], fill: colour("band") }] : [],
    hooks: {
      drawClear: [(u) => markSelection(u, selection())],
      draw: [
        (u) => markCoverage(u, points, band),
        (u) => markEpisodes(u, points.map(inEpisode)),
        (u) => markModels(u, points),
      ],
    },
  };
  return new uPlot(options, [[...points.keys()], ...marks.map(({ values }) => values)], container);
}

/** Running totals, tallest first, so that each bar is drawn over the one that it is part of. */
function bars(points, series) {
  const paths = uPlot.paths.bars({
    size: [0.78, 56],
    radius: series.length > 1 ? 0 : points.length > 30 ? 0.18 : 0.06,
  });
  let below = points.map(() => 0);
  const stacked = series.map(({ colour: name, value }) => {
    below = points.map((point, index) => (value(point) == null ? null : below[index] + value(point)));
    return { values: below, style: { fill: colour(name), width: 0, paths } };
  });
  return stacked.reverse();
}

function line(points, { colour: name, value }, band) {
  const values = points.map(value);
  const stroke = colour(name);
  // A point between two gaps has no line to be seen by.
  const alone = [...values.keys()].filter(
    (at) => values[at] != null && values[at - 1] == null && values[at + 1] == null,
  );
  return [
    ...[band.high, band.low].map((edge) => ({ values: points.map(edge), style: { stroke: "transparent" } })),
    { values: points.map(band.middle), style: { stroke: colour("expected"), width: 1, dash: [3, 4] } },
    { values, style: { stroke, width: 2, points: { show: false, filter: alone, size: 6, fill: stroke } } },
  ];
}

/** The left edge and the width, in canvas pixels, of the points from one index to another. */
function extent(u, first, last) {
  const each = u.bbox.width / u.data[0].length;
  return [u.bbox.left + first * each, (last - first + 1) * each];
}

/** Each stretch of equal values, with its left edge and width. */
function stretches(u, values) {
  const starts = [...values.keys()].filter((at) => values[at] !== values[at - 1] || !at);
  return starts.map((first, n) => [values[first], ...extent(u, first, (starts[n + 1] ?? values.length) - 1)]);
}

function markCoverage(u, points, isLine) {
  const { ctx, bbox } = u;
  ctx.save();
  ctx.font = `${11 * devicePixelRatio}px ${FONT}`;
  ctx.textAlign = "center";
  const [gap, muted, stripe] = [colour("gap"), colour("muted"), stripes(ctx, isLine ? "neutral" : "stripe")];
  for (const [coverage, left, width] of stretches(
    u,
    points.map((point) => point.coverage),
  )) {
    if (coverage === "whole") continue;
    ctx.fillStyle = coverage === "gap" ? gap : stripe;
    ctx.fillRect(left, bbox.top, width, bbox.height);
    if (coverage === "gap" && width > 52 * devicePixelRatio) {
      ctx.fillStyle = muted;
      ctx.fillText("No data", left + width / 2, bbox.top + bbox.height / 2);
    }
  }
  ctx.restore();
}

function markEpisodes(u, episodes) {
  const { ctx, bbox } = u;
  const height = STRIP * devicePixelRatio;
  ctx.save();
  ctx.fillStyle = colour("bad");
  for (const [episode, left, width] of stretches(u, episodes)) {
    if (!episode) continue;
    ctx.beginPath();
    ctx.roundRect(left, bbox.top - 2 * height, Math.max(width, height), height, height / 2);
    ctx.fill();
  }
  ctx.restore();
}

/** Where the models behind a point are not those behind the last one with posts. */
export function modelChanges(points) {
  const labelled = [...points.keys()].filter((at) => points[at].models?.length);
  return labelled.filter((at, n) => n && `${points[at].models}` !== `${points[labelled[n - 1]].models}`);
}

function markModels(u, points) {
  const { ctx, bbox } = u;
  ctx.save();
  ctx.strokeStyle = colour("warning");
  ctx.lineWidth = 1.5 * devicePixelRatio;
  ctx.setLineDash([4 * devicePixelRatio, 3 * devicePixelRatio]);
  ctx.beginPath();
  for (const [left] of modelChanges(points).map((at) => extent(u, at, at))) {
    ctx.moveTo(left, bbox.top);
    ctx.lineTo(left, bbox.top + bbox.height);
  }
  ctx.stroke();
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
  ctx.globalAlpha = 0.09;
  ctx.fillRect(left, bbox.top, width, bbox.height);
  ctx.globalAlpha = 0.45;
  for (const edge of [left, left + width]) {
    ctx.fillRect(Math.round(edge - devicePixelRatio / 2), bbox.top, devicePixelRatio, bbox.height);
  }
  ctx.restore();
}
