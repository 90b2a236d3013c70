// The parts of a date, in UTC. They come from arithmetic, since a Date object for each row would cost ten times as much.

import type { CalendarPart } from '../data/schema.js';
import { MONTH_NAMES } from '../data/text/dates.js';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
/** As for a Date. Any time beyond it has no parts. */
export const LATEST_TIME = 8.64e15;
/** The Gregorian calendar repeats every 400 years. Eras are counted from 1 March of year 0, so leap days end a year. */
export const DAYS_IN_ERA = 146_097;
export const DAYS_BEFORE_1970 = 719_468;

/** A part with names is a categorical feature, and its values are their codes. */
export const PART_NAMES: Readonly<Record<CalendarPart, readonly string[] | null>> = {
  month: MONTH_NAMES,
  day: null,
  'day of year': null,
  weekday: 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' '),
  hour: null,
};

const { floor } = Math;

/** Hours count from 0 and the other parts from 1. src/export/onnx/derived.ts repeats these steps in a graph. */
export function calendarPart(part: CalendarPart, time: number): number {
  if (!(Math.abs(time) <= LATEST_TIME)) return PART_NAMES[part] ? 0 : Number.NaN;
  const days = floor(time / DAY);
  if (part === 'hour') return floor(time / HOUR) - days * 24;
  if (part === 'weekday') return days + 4 - floor((days + 3) / 7) * 7;
  // From here on the numbers are small and never negative, and `| 0` lets the engine divide them as integers.
  const dayOfEra = (days + DAYS_BEFORE_1970 - floor((days + DAYS_BEFORE_1970) / DAYS_IN_ERA) * DAYS_IN_ERA) | 0;
  const dayOfCentury = ((dayOfEra * 4 + 3) % DAYS_IN_ERA) >> 2;
  const sinceMarch = ((dayOfCentury * 4 + 3) % 1461) >> 2;
  // 29 February shares day 60 with 1 March, so that a holiday has the same number in every year.
  if (part === 'day of year') return ((sinceMarch + 59) % 365) + 1;
  const fifths = sinceMarch * 5 + 2;
  return part === 'day' ? (((fifths % 153) / 5) | 0) + 1 : ((((fifths / 153) | 0) + 2) % 12) + 1;
}
