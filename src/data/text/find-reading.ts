// What the cells of a column together show about how each is to be read.

import type { Steps } from '../../core/steps.js';
import { findColumnMark, findColumnUnit } from './amounts.js';
import { type DateOrder, type DateParts, parseMonth, showsOrder, splitDate } from './dates.js';
import { spellsMissing } from './spelling.js';
import { parseTime } from './times.js';
import { USUAL_READING, type WrittenCells } from './written-column.js';
import { mayBeNumber, type Reading } from './written-number.js';

/**
 * These are times only beside other times. Alone, `36 months` is more likely the name of a plan, `3 PM` is that of a
 * slot, `5m` may be metres, and the `m` of `9y 3m` is months.
 */
const DOUBTFUL_TIME = /^(?:\S+ ?(?:month|year)s?|\d+ ?[ap]\.?m\.?|[-+\d.]+ ?[a-z]|\d+ ?y ?\d+ ?m)$/i;
/** Lengths of up to this many hours are often written without them, where they have none. */
const FEW_HOURS = 3;

const readings = new WeakMap<WrittenCells, Reading>();

export function* findReading(cells: WrittenCells): Steps<Reading> {
  if (cells.isPlain) {
    // The typed times of a file are plain, and only their spelling tells them from numbers.
    const first = cells.numbers?.findIndex((value) => !Number.isNaN(value)) ?? -1;
    return first >= 0 && parseTime(cells.textAt(first)) !== undefined ? { isTime: true } : USUAL_READING;
  }
  if (!readings.has(cells)) readings.set(cells, yield* judgeTexts(cells));
  return readings.get(cells) as Reading;
}

/** Judges whether a cell such as `12:30` is hours and minutes, or minutes and seconds. */
class Clocks {
  #hasLaps = false;
  /** The highest first number of the cells with two numbers, and of those with three. */
  #longestLead = 0;
  #longestHours = -1;

  add(text: string): void {
    const [, lead, seconds, fraction] = /^(\d+):\d\d(:\d\d)?(\.\d+)?$/.exec(text) ?? [];
    // A padded hour is more likely of a day than of a length.
    if (seconds) this.#longestHours = Math.max(this.#longestHours, /^0\d/.test(lead) ? 24 : Number(lead));
    else if (fraction) this.#hasLaps = true;
    else if (lead) this.#longestLead = Math.max(this.#longestLead, Number(lead));
  }

  get countsMinutes(): boolean {
    const [lead, hours] = [this.#longestLead, this.#longestHours];
    return this.#hasLaps || (hours >= 0 && ((lead > 24 && lead < 60) || (hours <= FEW_HOURS && lead > 2 * hours)));
  }
}

function* judgeTexts(cells: WrittenCells): Steps<Reading> {
  let dateOrder: DateOrder | undefined;
  const shortDates = new Map<string, DateParts>();
  const clocks = new Clocks();
  let [isTime, amounts, words] = [false, 0, 0];
  let [areAllMonths, hasClearMonth] = [true, false];
  const plain = yield* cells.census(({ text, firstRow }) => {
    if (areAllMonths && !spellsMissing(text)) {
      areAllMonths = parseMonth(text) !== undefined;
      hasClearMonth ||= !mayBeSeason(text);
    }
    if (dateOrder || /^\d{4}-/.test(text)) return;
    if (!mayBeNumber(text)) {
      words++;
      return;
    }
    const parts = /^\D*\d\d?\D/.test(text) && splitDate(text);
    if (parts && (parts.first || parts.year.length < 4))
      dateOrder = cells.style.options?.dateOrder ?? showsOrder(parts);
    if (parts && parts.year.length < 4) shortDates.set(`${parts.first}/${parts.second}/${parts.year}`, parts);
    isTime ||= parseTime(text) !== undefined && !DOUBTFUL_TIME.test(text) && cells.numberAt(firstRow) === undefined;
    if (isTime) clocks.add(text);
    if (!parts && /[^\d.e+-]/i.test(text)) amounts++;
  });
  // A month looks much like a code, so a column holds months only if it holds nothing else.
  if (areAllMonths && hasClearMonth && plain.count === 0) return { hasMonths: true };
  if (isTime) return { isTime, ...(clocks.countsMinutes && { countsMinutes: true }) };
  dateOrder ??= judgeShortDates([...shortDates.values()]);
  if (dateOrder) return { dateOrder };
  // A column of identifiers is spared two more passes.
  if (amounts === 0 || 2 * amounts < words) return USUAL_READING;
  const unit = yield* findColumnUnit(cells);
  const decimal = cells.style.stated ? undefined : yield* findColumnMark(cells, unit);
  return unit || decimal ? { ...(unit && { unit }), ...(decimal && { decimal }) } : USUAL_READING;
}

/** Such as `2010-11`, which may be the year that runs from 2010 into 2011. */
function mayBeSeason(text: string): boolean {
  return /^\d{4}[/-]\d\d$/.test(text) && (Number(text.slice(0, 4)) + 1) % 100 === Number(text.slice(5));
}

/** For dates with a year of two digits, which some countries put first. */
function judgeShortDates(dates: readonly DateParts[]): DateOrder | undefined {
  const [firsts, years] = [new Set(dates.map(({ first }) => Number(first))), new Set(dates.map(({ year }) => year))];
  // A year such as 65 may be of either century.
  if ([...years].some((year) => year >= '40' && year < '69')) return undefined;
  if (dates.some(({ second }) => Number(second) > 12)) return 'month-first';
  // Days, unlike years, run up to a month's end and vary more.
  const leadsWithDays = firsts.size > years.size && Math.max(...firsts) >= 28;
  return leadsWithDays || dates.some(({ name }) => name) ? 'day-first' : undefined;
}
