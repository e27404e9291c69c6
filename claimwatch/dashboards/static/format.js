// Days and numbers as text. A day is "2022-09-28", or the number of days since 1970, in UTC.

const UNKNOWN = "–";
const MS_A_DAY = 86_400_000;
const dates = (parts) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...parts });
const FULL = dates({ day: "numeric", month: "short", year: "numeric" });
const WITH_WEEKDAY = dates({ weekday: "short", day: "numeric", month: "short", year: "numeric" });

export const dateOf = (number) => new Date(number * MS_A_DAY);
export const dayNumber = (day) => Date.parse(day) / MS_A_DAY;
export const addDays = (day, days) => dateOf(dayNumber(day) + days).toISOString().slice(0, 10);
export const daysIn = ({ from, to }) => dayNumber(to) - dayNumber(from) + 1;
export const isDay = (text) =>
  /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(dayNumber(text)) && addDays(text, 0) === text;

export const dayName = (day) => WITH_WEEKDAY.format(new Date(day));
export const rangeName = ({ from, to }) => FULL.formatRange(new Date(from), new Date(to));
export const dayAndMonth = dates({ day: "numeric", month: "short" }).format;
export const monthAndYear = dates({ month: "short", year: "numeric" }).format;
export const shortDate = dates({ day: "numeric", month: "short", year: "2-digit" }).format;
export const clock = dates({ timeStyle: "medium" }).format;

export const count = (value) => value?.toLocaleString("en") ?? UNKNOWN;
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 2 }).format;

export function percent(share) {
  if (share == null) return UNKNOWN;
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(share * 100).toFixed(1)}%`;
}

export const interval = ({ sampling_error_low: low, sampling_error_high: high }) =>
  low == null ? UNKNOWN : `${percent(low)} – ${percent(high)}`;
