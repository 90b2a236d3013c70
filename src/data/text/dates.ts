export type DateOrder = 'day-first' | 'month-first';

const ISO_DATE = /^(\d{4}-\d\d-(\d\d))(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/;
/** Most dates, which are sure to be valid and can be read from their digits ten times as quickly. */
const PLAIN_ISO_DATE =
  /^[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8]|(?<!02-)(?:29|30)|(?<!0[2469]-|11-)31)(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\dZ?)?)?$/;

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
const YEAR = '(?:(?:1[6-9]|2[01])\\d\\d|9999)';
const TIME =
  /^(?:(?:[T:]|,? +(?:at |@ )?)(\d\d?)(?:[:.h](\d\d)(?:[:.](\d\d)(?:[.,:](\d+))?)?|(?=\s?[ap]))\s?(?:([ap])\.?\s?m\.?|Uhr)? ?(?:Z|\(?(?:UTC|GMT))?(?:([+-][\d:]{1,5})(?: (?![ap]m$)[a-z]+|\[.*\])?)?(?:\)| \(.*\))?)?$/i;
/** After a date, `9:00-11:00` is a range, and not a time with a zone. So is `9 AM - 5 PM`, or a dash and another date. */
const RANGE = /^[, ]+(?:at )?(?:\d\d?(?:[:.h]\d\d)?(?:\s?[ap]\.?m\.?)?)?(?:-(?!\d{4})| ?(?:–|- |to ))/i;
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?';
/** Each is followed by a time, if anything. `first` and `second` are the day and the month in some order. */
const SPELLINGS = [
  `(?<year>${YEAR})[/.年년-] ?(?:(?<month>\\d\\d?)|(?<name>[a-z]{3}))[/.月월-] ?(?<day>\\d\\d?)[.日일]?`,
  `(?<first>\\d\\d?)[/.-] ?(?<second>\\d\\d?)[/.-] ?(?<year>${YEAR})`,
  '(?<first>\\d\\d?(?=/)|\\d\\d(?=\\.\\d\\d))[/.](?<second>\\d\\d?)[/.](?<year>\\d\\d)',
  `(?<day>\\d\\d?)(?<name>[a-z]{3})(?<year>${YEAR})`,
  `(?<day>\\d\\d?)(?:st|nd|rd|th)?[ /-](?<name>[a-z]{3,9})[.,]?[ /-](?<year>${YEAR}|\\d\\d(?!(?<= ..)(?::| ?[ap]\\.?m)))`,
  `(?<name>[a-z]{3,9})\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>${YEAR})`,
].map((source) => new RegExp(`^${WEEKDAY}${source}(?<time>[ T,:].*)?$`, 'i'));

export type DateParts = Partial<Record<'day' | 'month' | 'name' | 'first' | 'second' | 'time', string>> & {
  year: string;
};

/** Two digits, or 0 past the end of the text. */
function pairAt(text: string, at: number): number {
  return at < text.length ? text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 528 : 0;
}

function readPlainDate(text: string): number {
  const month = pairAt(text, 5);
  // Years start in March here, so that a leap day ends one.
  const year = pairAt(text, 0) * 100 + pairAt(text, 2) - Number(month < 3);
  const centuries = (year / 100) | 0;
  const sinceMarch = (((((month + 9) % 12) * 153 + 2) / 5) | 0) + pairAt(text, 8);
  const days = year * 365 + (year >> 2) - centuries + (centuries >> 2) + sinceMarch - 719_469;
  return (((days * 24 + pairAt(text, 11)) * 60 + pairAt(text, 14)) * 60 + pairAt(text, 17)) * 1000;
}

/** Milliseconds since 1970. A time without a zone is UTC, so that a model does not depend on the machine. */
export function parseIsoDate(text: string): number | undefined {
  if (PLAIN_ISO_DATE.test(text)) return readPlainDate(text);
  const match = ISO_DATE.exec(text);
  if (!match) return undefined;
  const [, date, day, time = '00:00', zone = 'Z'] = match;
  // Engines roll 30 February over into March.
  if (day > '28' && new Date(date).getUTCDate() !== Number(day)) return undefined;
  const offset = /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
  const value = Date.parse(`${date}T${time}${offset}`);
  return Number.isNaN(value) ? undefined : value;
}

/** As ISO 8601 in UTC, without a time or a fraction that is zero. Empty for what is no date. */
export function spellDate(time: number): string {
  return new Date(time).toJSON()?.replace(/(?:T00:00:00)?\.000Z|Z/, '') ?? '';
}

/** As in POSIX, two digits are a year from 1969 to 2068. */
const centuryOf = (year: string): string => (year < '69' ? '20' : '19');
const findMonth = (name: string): number =>
  MONTH_NAMES.findIndex((month) => month.toLowerCase().startsWith(name.toLowerCase())) + 1;

/** The parts of what is spelled like a date, valid or not. */
export function splitDate(text: string): DateParts | undefined {
  // The patterns take milliseconds to compile, which a table of numbers is spared.
  if (!Number.isNaN(Number(text))) return undefined;
  // C's `asctime` writes the year after the time.
  // HTTP's old form has a year of two digits, which its weekday and zone tell from a day.
  const ordered = text
    .replace(/^(\w+day, \d\d-\w{3}-)(\d\d .* GMT)$/, (_, day, rest) => day + centuryOf(rest) + rest)
    .replace(/^(\w{3} \w{3}) +(\d\d?)( \d\d:.*)( \d{4})$/, '$1 $2$4$3');
  for (const spelling of SPELLINGS) {
    const parts = spelling.exec(ordered)?.groups as DateParts | undefined;
    if (parts) return (parts.name && !findMonth(parts.name)) || RANGE.test(parts.time ?? '') ? undefined : parts;
  }
  return undefined;
}

export function isSpelledAsDate(text: string): boolean {
  return ISO_DATE.test(text) || splitDate(text) !== undefined;
}

/** The order that a date shows by itself, as 31/01/2024 does. */
export function showsOrder({ first, second, year }: DateParts): DateOrder | undefined {
  if (year.length < 4 || Number(first) > 12 === Number(second) > 12) return undefined;
  return Number(first) > 12 ? 'day-first' : 'month-first';
}

/** Without `order`, a date that could be read in two ways is not read. */
export function parseDate(text: string, order?: DateOrder): number | undefined {
  const iso = parseIsoDate(text);
  const parts = iso === undefined && splitDate(text);
  if (!parts) return iso;
  const { first, second, name, year } = parts;
  const time = TIME.exec(parts.time ?? '');
  const known = order ?? showsOrder(parts);
  if (!time || (!known && (first !== second || year.length < 4))) return undefined;
  const [day = parts.day, month = name ? findMonth(name) : parts.month] =
    known === 'day-first' ? [first, second] : [second, first];
  const [, hours = '0', minutes = 0, seconds = 0, fraction = 0, half, zone = ''] = time;
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : hours;
  const century = year.length === 4 ? '' : centuryOf(year);
  const pad = (part: unknown): string => String(part).padStart(2, '0');
  return parseIsoDate(
    `${century}${year}-${pad(month)}-${pad(day)}T${pad(hour)}:${pad(minutes)}:${pad(seconds)}.${fraction}${zone.replace(/\b\d\b/, pad)}`,
  );
}

/** The start of a month or a quarter, such as `2020-04`, `04/2020`, `Apr 2020`, `2020M04` or `2020-Q2`. */
export function parseMonth(text: string): number | undefined {
  const yearLast = text.replace(/^(\d{4})(?:[/-](?=\w\w)|[年M]| ?(?=Q))(\w+)月?$/, '$2/$1');
  const [, part, year] = /^(\d\d?(?! )|q[1-4]|[a-z]{3,9})[.,]?[ /-](\d{4})$/i.exec(yearLast) ?? [];
  return part ? parseDate(`${year}/${Number(part) || findMonth(part) || 3 * Number(part[1]) - 2}/1`) : undefined;
}
