// The horizontal axis: which days get a column, and which columns get a label.

import { dateOf, dayAndMonth, dayNumber, monthAndYear, shortDate } from "./format.js";

const PIXELS_A_LABEL = 74;
const PIXELS_AT_EDGE = 24;

const isGap = (day) => day?.coverage === "gap";

/** If most days are gaps, each gap keeps only its first and last, or the rest would be slivers. */
export function narrowGaps(days) {
  if (days.filter(isGap).length * 2 <= days.length) return days;
  return days.filter((day, at) => !(isGap(days[at - 1]) && isGap(day) && isGap(days[at + 1])));
}

/** A map from column to label: days, Mondays or months, whichever fit, and where data resumes. */
export function dateLabels(days, width) {
  const numbers = days.map(({ day }) => dayNumber(day));
  const columns = [...days.keys()];
  const apart = (days.length * PIXELS_A_LABEL) / width;
  const step = [1, 2, 7, 14, 28].find((length) => length >= apart);
  const regular = columns.filter((at) =>
    step ? (numbers[at] - 4) % step === 0 : dateOf(numbers[at]).getUTCDate() === 1, // day 4 was a Monday
  );
  const narrowed = numbers.at(-1) - numbers[0] >= days.length;
  const resumptions = narrowed ? columns.filter((at) => !at || isGap(days[at - 1])) : [];

  const chosen = [];
  for (const at of [...resumptions, ...regular]) {
    const fits = ((days.length - at - 0.5) / days.length) * width > PIXELS_AT_EDGE;
    const crowded = chosen.some((other) => Math.abs(other - at) < apart * 0.8);
    if (fits && !crowded && !(narrowed && isGap(days[at]))) chosen.push(at);
  }
  const oneYear = days[0].day.slice(0, 4) === days.at(-1).day.slice(0, 4);
  const label = !step && !narrowed ? monthAndYear : oneYear ? dayAndMonth : shortDate;
  return new Map(chosen.sort((a, b) => a - b).map((at) => [at, label(dateOf(numbers[at]))]));
}
