import { showValue } from '../../core/show-value.js';
import { type DateOrder, parseDate, parseIsoDate, parseMonth, splitDate } from './dates.js';
import { cellToText, parseDecimal, spellsMissing } from './spelling.js';
import { parseTime } from './times.js';

/** The options of reading that say what cells mean. */
export interface CellOptions {
  /** The decimal mark. The other one then separates thousands. */
  decimal?: '.' | ',';
  /** How to read a date such as `01/02/2024`. By default, as the model or the column's other dates show. */
  dateOrder?: DateOrder;
  /** Cells that count as empty in every column, such as `'unknown'` or `-999`. */
  missing?: readonly (string | number)[];
  /** Units and symbols to drop from before or after a number, such as `'kg'` or `'$'`. */
  units?: readonly string[];
  /** For values that differ only as `Low` and `low` do. By default words merge, and short codes stay apart. */
  lookAlikes?: 'merge' | 'keep';
}

/** How a file writes its cells. */
export interface NumberStyle {
  /** Null when the file does not show which mark it uses. */
  readonly decimal: '.' | ',' | null;
  /** The user or the file has made plain that the other mark groups thousands. */
  readonly stated: boolean;
  /** Absent for cells that no option of reading can reach. */
  readonly options?: CellOptions;
}

/** What a whole column showed about how to read its numbers. A feature keeps it for prediction. */
export interface Reading {
  /** How a date such as 01/02/2024 is read. Set only if the column has dates that need it. */
  readonly dateOrder?: DateOrder;
  /** Its dates are months or quarters, such as `2020-04`. Each counts as its first day. */
  readonly hasMonths?: true;
  /** Its numbers are the milliseconds of times of day or durations. */
  readonly isTime?: true;
  /** `59:30` stood beside `1:02:03`, and so is minutes and seconds. */
  readonly countsMinutes?: true;
  /** The decimal mark that its cells showed, where their file did not. The other mark groups thousands. */
  readonly decimal?: '.' | ',';
  /** The unit that its numbers had, as `foldUnit` spells it. */
  readonly unit?: string;
  /** Set at prediction, for a feature whose numbers cannot have been milliseconds since 1970. */
  readonly refusesDates?: boolean;
}

export const NO_DATES = 'but in training it held plain numbers and no dates. Write it as such a number.';
export const POINT_STYLE: NumberStyle = { decimal: '.', stated: false };

const GROUPED = /^([+-]?[1-9]\d{0,2}([.,'’ \u00a0\u202f])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?$/;
const MARKED = /^[+-]?(?:\d+[.,]\d+(?:e[+-]?\d+)?|\d{1,3}(?:[.,]\d{2,3})*([.,])\d{3}(?:(?!\1)[.,]\d+)?)$/i;
const WITH_UNIT = /^([+-]?)([^\d.,+-]*)([+-]?[.,]?\d(?:[\d.,'’\s]*\d)?)(.*)$/;
const CURRENCY = /^[A-Z]{0,2}\p{Sc}$/u;
const UNIT = /^(?:[%\p{Sc}]|[\p{L}°℃][\p{L}/²³.]{0,7})$/u;
/** As accounts and word processors write them. */
const ODD_NEGATIVE = /^(?:\(\d[\d.,]*\)|\d+[.,][\d.,]+-|[–—]\d[\d.,]*)$/u;
const NUMBER_START =
  /^(?:(?:[a-z]{1,2}\$)?\P{L}{0,4}[\d０-９]|\p{Sc} *[-(\d]|-?PT?-?\d|[+-]?inf(?:inity)?$|[a-z]{3,9}[.,]? .{0,24}\d\d)/iu;
/** Letters between digits, but not as in `1e5`, `13SEP2020` and `1h30m`. */
const IDENTIFIER =
  /^(?!\d+(?:e-?\d+$|[a-z]{3}\d{4}$|[ywdhm][a-z]*\d+[dhms][a-z]*(?:\d+[hms][a-z]*)*$))\d+[a-z]+[\d-][\w-]*$/i;
/** No double needs more, and patterns are spared long texts. */
const LONGEST_NUMBER = 1100;

/** With either mark, this could be a fraction or a number of thousands. */
export function isAmbiguousNumber(text: string): boolean {
  return /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(text);
}

/** The numbers among `missing`, ascending. They match by value, since `-999` is often saved as `-999.0`. */
export function listMissingNumbers(style: NumberStyle): number[] {
  const numbers = style.options?.missing?.map((cell) =>
    typeof cell === 'number' ? cell : (parseMarked(cell, style) ?? parseDecimal(cell) ?? NaN),
  );
  return [...new Set(numbers)].filter(Number.isFinite).sort((left, right) => left - right);
}

/** NaN for a missing value, and undefined for what is no number or could be two different ones. */
export function parseWrittenNumber(written: string, style: NumberStyle, reading: Reading = {}): number | undefined {
  const date = written[4] === '-' && !reading.refusesDates && !reading.isTime ? parseIsoDate(written) : undefined;
  if (date !== undefined) return date;
  if (spellsMissing(written)) return NaN;
  if (written.length > LONGEST_NUMBER) return undefined;
  const marked = (/[０-９]/.test(written) ? written.normalize('NFKC') : written).replace('−', '-');
  const text = dropUnit(marked, style.options?.units, reading.unit);
  const number = parseInColumn(text, style, reading);
  // A percentage is read as a spreadsheet holds it, so that a CSV file and a workbook agree.
  if (number && reading.unit === '%' && marked.endsWith('%')) return Number((number / 100).toPrecision(15));
  if (number !== undefined || reading.refusesDates) return number;
  if (reading.isTime) return parseTime(text, reading.countsMinutes);
  // An order that was stated for the file comes before the model's.
  const dateOrder = style.options?.dateOrder ?? reading.dateOrder;
  return (reading.hasMonths && parseMonth(written)) ?? parseDate(written, dateOrder);
}

/** A program's own cell in a numeric column: NaN when it is missing, and undefined when it is no number. */
export function cellToNumber(cell: unknown, reading: Reading = {}): number | undefined {
  if (typeof cell === 'number' || typeof cell === 'bigint') return Number(cell);
  if (cell instanceof Date && !reading.refusesDates && !reading.isTime) return cell.getTime();
  const text = cellToText(cell)?.trim();
  return text === undefined ? text : (parseDecimal(text) ?? parseWrittenNumber(text, POINT_STYLE, reading));
}

/** Drops one of the `units` that were listed for the file, or the column's own. */
export function dropUnit(text: string, units?: readonly string[], columnUnit?: string): string {
  const { number = text, unit = '' } = ((units || columnUnit) && splitUnit(text)) || {};
  return units?.includes(unit) || foldUnit(unit) === columnUnit ? number : text;
}

function splitUnit(text: string): { number: string; unit: string; isBefore: boolean } | undefined {
  if (text.length > LONGEST_NUMBER) return undefined;
  // Accounts write a negative amount as `($5)` or `$(5)`, and zero as `$ -`.
  const signed = text.replace(/^(?=\(?\p{Sc})(\p{Sc} *)?\((.*)\)$/u, '-$1$2').replace(/^(\p{Sc}) *-$/u, '0$1');
  const [, sign, before, number, after] = WITH_UNIT.exec(signed) ?? [];
  return number && !before !== !after
    ? { number: sign + number, unit: (before + after).trim(), isBefore: !after }
    : undefined;
}

/** The `kg` of `12 kg`, or the `$` of `$5`. The text may as well be a category, as `36 months` often is. */
export function findUnit(text: string): string | undefined {
  const parts = splitUnit(text);
  return parts && (parts.isBefore ? CURRENCY : UNIT).test(parts.unit) ? parts.unit : undefined;
}

/** One key for `Year` and `years`. `m` and `M` stay apart, and so do `m` and `ms`. */
export function foldUnit(unit: string): string {
  return unit.length > 1 ? unit.toLowerCase().replace(/(?<=..)s\.?$|\.$/, '') : unit;
}

/** A mark that the column showed comes before the file's, unless that was stated or is the less usual one. */
function parseInColumn(text: string, style: NumberStyle, { decimal }: Reading): number | undefined {
  const isOpen = decimal && !style.stated && (style.decimal !== ',' || decimal === ',');
  return (isOpen ? parseMarked(text, { decimal, stated: true }) : undefined) ?? parseMarked(text, style);
}

/** The decimal mark that a number shows by itself, as `1,5`, `1.234,5` and `1.234.567` all show the comma. */
export function findMark(text: string): '.' | ',' | undefined {
  if (text.length > LONGEST_NUMBER || !/[.,]\d/.test(text)) return undefined;
  // The commonest spelling is spared two parses.
  if (/^-?\d+\.\d+$/.test(text)) return isAmbiguousNumber(text) ? undefined : '.';
  const marks = (['.', ','] as const).filter((decimal) => parseMarked(text, { decimal, stated: true }) !== undefined);
  return marks.length === 1 ? marks[0] : undefined;
}

function parseMarked(text: string, { decimal, stated }: NumberStyle): number | undefined {
  if (!stated && isAmbiguousNumber(text) && !(decimal && text.includes(decimal))) return undefined;
  const grouped = GROUPED.exec(text);
  if (grouped && grouped[2] !== decimal) {
    const [, whole, separator, mark, fraction = '0'] = grouped;
    return mark && stated && mark !== decimal ? undefined : Number(`${whole.replaceAll(separator, '')}.${fraction}`);
  }
  if (decimal === '.') return parseDecimal(text);
  return decimal === ',' && text.includes('.') ? undefined : parseDecimal(text.replace(',', '.'));
}

/** A quick test that nearly all words fail, and that every number, date and time passes. */
export function mayBeNumber(text: string): boolean {
  return NUMBER_START.test(text) && !IDENTIFIER.test(text);
}

function isDateInSomeOrder(text: string): boolean {
  return (parseDate(text, 'day-first') ?? parseDate(text, 'month-first')) !== undefined;
}

/** A remark or a range that starts with a date is no date, nor are three numbers that could not be one, as in `60/20/20`. */
function isMeantAsDate(text: string): boolean {
  const parts = splitDate(text);
  if (!parts) return false;
  if (parts.time) return /^[T:, ]+(?:at )?\d\d?(?!\d)/i.test(parts.time) && !/ (?:[-–~]|to) /.test(parts.time);
  return !/^\d+([./])\d+\1\d+$/.test(text) || isDateInSomeOrder(text);
}

/** Text that was plainly meant as a number or a date. */
export function isMeantAsNumber(text: string): boolean {
  if (text.length > LONGEST_NUMBER) return false;
  return MARKED.test(text) || ODD_NEGATIVE.test(text) || isMeantAsDate(text);
}

/**
 * Why a cell was not read as a number, and what to do. Completes "Column x has y in line 2, ...". Dropping a unit scales
 * nothing, so it is offered only while `mayDropUnit`.
 */
export function strayAdvice(written: string, { options }: NumberStyle, reading: Reading, mayDropUnit = true): string {
  const text = dropUnit(written.slice(0, LONGEST_NUMBER), options?.units, reading.unit);
  const advise = (problem: string, option: string, remedy = 'Correct it'): string =>
    `${problem}. ${remedy}${options && option ? `, or read the file with ${option}` : ''}.`;
  const dateOrder = options?.dateOrder ?? reading.dateOrder;
  if (isDateInSomeOrder(text)) {
    if (reading.isTime) return advise('a date, but the column is of times', '');
    if (reading.refusesDates) return NO_DATES;
    const problem = dateOrder ? `but the column's dates are ${dateOrder}` : 'a date that can be read in several ways';
    return advise(problem, "`dateOrder` set to 'day-first' or 'month-first'", 'Write it as YYYY-MM-DD');
  }
  const time = splitDate(text)?.time;
  if (time && / [A-Z]{1,3}T$/.test(time)) return 'whose zone has only a name. Write it as an offset, such as -05:00.';
  if (time && parseDate(text.slice(0, -time.length), dateOrder ?? 'day-first') !== undefined)
    return advise('whose date is followed by no valid time', 'it listed in `missing`');
  if (splitDate(text)) return advise('which is not a valid date', 'it listed in `missing`');
  if (MARKED.test(text)) return advise('whose mark may separate decimals or thousands', "`decimal` set to ',' or '.'");
  if (ODD_NEGATIVE.test(text)) return 'which may be a negative number. Write it with "-" in front.';
  const unit = findUnit(text);
  if (unit === undefined || /^[ap]\.?m\.?$/i.test(unit))
    return advise('where a number is needed', unit ? '' : 'it listed in `missing`');
  const option = mayDropUnit ? `${showValue(unit)} listed in \`units\`, which drops it and scales nothing` : '';
  return advise('a number with a unit', option, 'Write the column as plain numbers in one unit');
}
