// Days and numbers as text. A day is "2022-09-28", or the number of days since 1970, in UTC.

const UNKNOWN = "–";
const MS_A_DAY = 86_400_000;
const dates = (parts) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...parts });
const DAY = { day: "numeric", month: "short", year: "numeric" };
const TIME = { hour: "2-digit", minute: "2-digit" };
const [FULL, WITH_WEEKDAY, WITH_TIME] = [DAY, { ...DAY, weekday: "short" }, { ...DAY, ...TIME }].map(dates);
const RELATIVE = new Intl.RelativeTimeFormat("en");

export const dateOf = (number) => new Date(number * MS_A_DAY);
export const dayNumber = (day) => Date.parse(day) / MS_A_DAY;
export const addDays = (day, days) =>
  dateOf(dayNumber(day) + days)
    .toISOString()
    .slice(0, 10);
export const daysIn = ({ from, to }) => dayNumber(to) - dayNumber(from) + 1;
export const isDay = (text) =>
  /^\d{4}-\d\d-\d\d$/.test(text) &&
  text >= "1970" &&
  text < "2106" &&
  dayNumber(text) >= 0 &&
  addDays(text, 0) === text;

export const moment = (time) => WITH_TIME.format(new Date(time));
/** A point of a chart has a `day`, or the `start` of its hour. */
export const pointName = ({ day, start }) => (day ? WITH_WEEKDAY.format(new Date(day)) : moment(start));
export const rangeName = ({ from, to }) => FULL.formatRange(new Date(from), new Date(to));
export const hoursName = (start, end) => WITH_TIME.formatRange(new Date(start), new Date(end));
export const dayAndMonth = dates({ day: "numeric", month: "short" }).format;
export const monthAndYear = dates({ month: "short", year: "numeric" }).format;
export const shortDate = dates({ day: "numeric", month: "short", year: "2-digit" }).format;
export const hourAndMinute = dates(TIME).format;
export const clock = dates({ timeStyle: "medium" }).format;

export function playTime(seconds) {
  const [hour, minute, second] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (part) => `${part}`.padStart(2, 0);
  return `${hour ? `${hour}:${padded(minute)}` : minute}:${padded(second)}`;
}

export function ago(time) {
  const seconds = Math.max(1, (Date.now() - Date.parse(time)) / 1000);
  const [unit, length] = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 }).find(
    ([, n]) => seconds >= n,
  );
  return RELATIVE.format(-Math.floor(seconds / length), unit);
}

export const count = (value) => value?.toLocaleString("en") ?? UNKNOWN;
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 2 }).format;
export const ratio = (part, whole) => (whole ? part / whole : null);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** These round as rounding.py does, so that the page, the bulletin and the commands agree. */
const rounded = (value, digits) => Math.floor(value * 10 ** digits + 0.5 + 1e-9) / 10 ** digits;
export const times = (factor) => `${factor < 10 ? rounded(factor, 1).toFixed(1) : count(rounded(factor, 0))}×`;

export function signed(points) {
  const size = rounded(Math.abs(points), 1);
  return size ? `${points < 0 ? "−" : "+"}${size.toFixed(1)}` : "0.0";
}

export function percent(share) {
  if (share == null) return UNKNOWN;
  const points = rounded(100 * share, 1);
  if (points === 0 && share > 0) return "<0.1%";
  return points === 100 && share < 1 ? ">99.9%" : `${points.toFixed(1)}%`;
}

export const interval = (low, high) => (low == null ? UNKNOWN : `${percent(low)} – ${percent(high)}`);
