import { showValue } from '../core/show-value.js';
import { type DateOrder, parseDate, splitDate } from './dates.js';
import { parseDecimal, spellsMissing } from './spelling.js';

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
  /** Settles values that differ only as `Low` and `low` do. `'merge'` gives all the commonest spelling. */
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

export const POINT_STYLE: NumberStyle = { decimal: '.', stated: false };

const GROUPED = /^([+-]?[1-9]\d{0,2}([.,'’ \u00a0\u202f])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?$/;
const MARKED = /^[+-]?(?:\d+[.,]\d+(?:e[+-]?\d+)?|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}(?:[.,]\d+)?)$/i;
const SYMBOL = /^[+-]?(\p{Sc})\s?[+-]?\d[\d.,\s]*$|^[+-]?\d[\d.,\s]*([%\p{Sc}])$/u;
/** As accounts and word processors write them. */
const ODD_NEGATIVE = /^(?:\(\p{Sc}?\d[\d.,]*\)|\d+[.,][\d.,]+-|[–—]\d[\d.,]*)$/u;
const UNIT = /^[+-]?\d[\d.,]*\s?([\p{L}°℃][\p{L}/²³.]{0,7})$/u;
const BOUND = /^(?:[<>≤≥~≈]=?\s?[+-]?\d[\d.,]*|\d+-)$/;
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
export function parseWrittenNumber(written: string, style: NumberStyle, dateOrder?: DateOrder): number | undefined {
  if (spellsMissing(written)) return NaN;
  if (written.length > LONGEST_NUMBER) return undefined;
  const text = dropUnit(written.replace('−', '-'), style.options?.units ?? []);
  return parseMarked(text, style) ?? parseDate(written, dateOrder);
}

function dropUnit(text: string, units: readonly string[]): string {
  if (units.length === 0) return text;
  const [, sign, before, number, after] = /^([+-]?)([^\d.,+-]*)([+-]?[.,]?\d(?:[\d.,'’\s]*\d)?)(.*)$/.exec(text) ?? [];
  return number && !(before && after) && units.includes((before + after).trim()) ? sign + number : text;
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

/** Text that was plainly meant as a number or a date. */
export function isMeantAsNumber(text: string): boolean {
  if (text.length > LONGEST_NUMBER) return false;
  return MARKED.test(text) || SYMBOL.test(text) || ODD_NEGATIVE.test(text) || splitDate(text) !== undefined;
}

/** The `kg` of `12 kg`. The text may as well be a category, as `36 months` often is. */
export function findUnit(text: string): string | undefined {
  return UNIT.exec(text)?.[1];
}

/** Such as `<0.5` or `18-`, which may be a number with a mark, or the name of a range. */
export function isBound(text: string): boolean {
  return BOUND.test(text);
}

/** Why a cell was not read as a number, and what to do. Completes "Column x has y in line 2, ...". */
export function strayAdvice(written: string, { options }: NumberStyle, dateOrder?: DateOrder): string {
  const text = dropUnit(written.slice(0, LONGEST_NUMBER), options?.units ?? []);
  const advise = (problem: string, option: string): string =>
    `${problem}. Correct it${options ? `, or read the file with ${option}` : ''}.`;
  if (parseDate(text, 'day-first') !== undefined || parseDate(text, 'month-first') !== undefined) {
    const problem = dateOrder ? `but the column's dates are ${dateOrder}` : 'a date that can be read in several ways';
    return advise(problem, "`dateOrder` set to 'day-first' or 'month-first'");
  }
  if (splitDate(text)) return advise('which is not a valid date', 'it listed in `missing`');
  if (MARKED.test(text)) {
    return advise('whose mark may separate decimals or thousands', "`decimal` set to ',' or '.'");
  }
  if (ODD_NEGATIVE.test(text)) return 'which may be a negative number. Write it with "-" in front.';
  const unit = findUnit(text) ?? SYMBOL.exec(text)?.slice(1).join('');
  if (unit === undefined) return advise('where a number is needed', 'it listed in `missing`');
  return advise('a number with a unit', `${showValue(unit)} listed in \`units\``);
}
