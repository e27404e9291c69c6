// The horizontal axis: which days or hours get a column, and which columns get a label.

import { dateOf, dayAndMonth, dayNumber, hourAndMinute, monthAndYear, shortDate } from "../format.js";

const PIXELS_A_LABEL = 74;
const PIXELS_AT_EDGE = 24;

const isGap = (point) => point?.coverage === "gap";
export const dayOf = ({ day, start }) => day ?? start.slice(0, 10);
export const timeOf = ({ day, start }) => Date.parse(day ?? start);

/** If most days are gaps, each gap keeps only its first and last, or the rest would be slivers. */
export function narrowGaps(days) {
  if (!days[0]?.day || days.filter(isGap).length * 2 <= days.length) return days;
  return days.filter((day, at) => !(isGap(days[at - 1]) && isGap(day) && isGap(days[at + 1])));
}

/** A map from column to label. */
export function labelsOf(points, width) {
  const apart = (points.length * PIXELS_A_LABEL) / width;
  const fits = (at) => ((points.length - at - 0.5) / points.length) * width > PIXELS_AT_EDGE;
  return points[0].day ? dayLabels(points, apart, fits) : hourLabels(points, apart, fits);
}

function hourLabels(hours, apart, fits) {
  const step = [1, 2, 3, 6, 12].find((length) => length >= apart) ?? Math.ceil(apart / 24) * 24;
  const label = (date) => (date.getUTCHours() ? hourAndMinute : dayAndMonth)(date);
  const columns = [...hours.keys()].filter((at) => at % step === 0 && fits(at));
  return new Map(columns.map((at) => [at, label(new Date(hours[at].start))]));
}

/** Days, Mondays or months, whichever fit, and where data resumes. */
function dayLabels(days, apart, fits) {
  const numbers = days.map(({ day }) => dayNumber(day));
  const columns = [...days.keys()];
  const step = [1, 2, 7, 14, 28].find((length) => length >= apart);
  const regular = columns.filter(
    (at) => (step ? (numbers[at] - 4) % step === 0 : dateOf(numbers[at]).getUTCDate() === 1), // day 4 was a Monday
  );
  const narrowed = numbers.at(-1) - numbers[0] >= days.length;
  const resumptions = narrowed ? columns.filter((at) => !at || isGap(days[at - 1])) : [];

  const chosen = [];
  for (const at of [...resumptions, ...regular]) {
    const crowded = chosen.some((other) => Math.abs(other - at) < apart * 0.8);
    if (fits(at) && !crowded && !(narrowed && isGap(days[at]))) chosen.push(at);
  }
  const oneYear = days[0].day.slice(0, 4) === days.at(-1).day.slice(0, 4);
  const label = !step && !narrowed ? monthAndYear : oneYear ? dayAndMonth : shortDate;
  return new Map(chosen.sort((a, b) => a - b).map((at) => [at, label(dateOf(numbers[at]))]));
}
