// Times of day and durations. Both are milliseconds: since midnight, or of length.

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
/** A month and a year have the lengths that PostgreSQL gives them. */
const LENGTHS = [365.25 * DAY, 30 * DAY, 7 * DAY, DAY, HOUR, MINUTE, SECOND];

/** A zone behind UTC needs a time with seconds, since `09:00-17:00` is a range. */
const CLOCK =
  /^([+-]?)(?:(\d+)\.)?(\d+)(?::([0-5]\d)|(?<=^[01]?\d)(?= ?[ap]))(?::([0-5]\d))?(\.\d+)? ?(?:([ap])\.?m\.?|Z|((?:\+|(?<=:.*:.*)-)\d\d):?(\d\d)?)?$/i;
const list = (units: string): string =>
  units.replace(/(\S+) ?/g, (_, unit) => `(?:([+-]?\\d+(?:\\.\\d+)?) ?(?:${unit}),? ?)?`);
/** As pandas, Python, PostgreSQL and DuckDB write durations, and as in `1h30m`. */
const WORDED = new RegExp(
  `^${list('years?|y mon(?:th)?s? weeks?|w days?|d hours?|hrs?|h min(?:ute)?s?|m sec(?:ond)?s?|s')}([+-]?\\d+:\\S+)?$`,
);
const ISO_DURATION = new RegExp(`^-?P(?=.)${list('Y M W D')}(?:T${list('H M S')})?$`);

function parseClock(text: string, countsMinutes?: boolean): number | undefined {
  const match = CLOCK.exec(text);
  if (!match) return undefined;
  const [, sign, days = 0, first, second = 0, third, fraction, half, zoneHours = '0', zoneMinutes = 0] = match;
  const isShort = !third && !half && (fraction || countsMinutes);
  const [hours, minutes, seconds] = isShort ? [0, first, second] : [first, second, third ?? 0];
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours) + 24 * Number(days);
  const time = hour * HOUR + Number(minutes) * MINUTE + Number(`${seconds}${fraction ?? ''}e3`);
  const offset = Number(zoneHours) * HOUR + (zoneHours[0] === '-' ? -1 : 1) * Number(zoneMinutes) * MINUTE;
  return offset ? (time - offset + DAY) % DAY : sign === '-' ? -time : time;
}

/** With `countsMinutes`, `12:30` is minutes and seconds. */
export function parseTime(text: string, countsMinutes?: boolean): number | undefined {
  const time = parseClock(text, countsMinutes);
  const match =
    time === undefined && /^[+-]?[\d.]+ ?[a-z]|^-?PT?-?\d/.test(text) && (WORDED.exec(text) ?? ISO_DURATION.exec(text));
  if (!match) return time;
  const rest = match[8] ? parseClock(match[8]) : 0;
  const length = LENGTHS.reduce((sum, unit, index) => sum + Number(match[index + 1] ?? 0) * unit, 0);
  return rest === undefined ? undefined : (text.startsWith('-P') ? -length : length) + rest;
}

/** As `09:30:00` or `-100:00:00.25`. Empty for NaN. */
export function spellTime(time: number): string {
  if (!Number.isFinite(time)) return '';
  const [whole, fraction] = Math.abs(time).toFixed(6).split('.');
  const hours = String(Math.floor(Number(whole) / HOUR)).padStart(2, '0');
  const rest = `${new Date(Number(whole) % HOUR).toISOString().slice(13, 23)}${fraction}`.replace(/\.?0+$/, '');
  return `${time < 0 ? '-' : ''}${hours}${rest}`;
}
