import { parseDecimal, parseIsoDate, spellsMissing } from './spelling.js';

/** How a file writes its numbers. */
export interface NumberStyle {
  /** Null when the file does not show which mark it uses. */
  readonly decimal: '.' | ',' | null;
  /** The user named the mark, so the other one can only group thousands. */
  readonly stated: boolean;
}

export const POINT_STYLE: NumberStyle = { decimal: '.', stated: false };

const GROUPED = /^([+-]?[1-9]\d{0,2}([.,'’ \u00a0\u202f])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?$/;
const MARKED = /^[+-]?(?:\d+,\d+(?:e[+-]?\d+)?|\d+\.\d+(?:e[+-]?\d+)?|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}(?:[.,]\d+)?)$/i;
const LOCAL_DATE = /^(?:\d\d?([/.-])\d\d?\1\d{4}|\d\d?\/\d\d?\/\d\d|\d{4}([/.-])\d\d?\2\d\d?)(?:[ T,].*)?$/;
const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?';
const WORDED_DATE = new RegExp(`^(?:\\d\\d?[ -]${MONTH}[ -]\\d{2,4}|${MONTH} \\d\\d?,? \\d{4})(?:[ ,].*)?$`, 'i');
const AMOUNT = /^(?:[+-]?\p{Sc}\s?[+-]?\d[\d.,\s]*|[+-]?\d[\d.,\s]*[%\p{Sc}]|\(\p{Sc}?\d[\d.,]*\))$/u;
const WITH_UNIT = /^[+-]?\d[\d.,]*\s?[\p{L}°][\p{L}/²³.]{0,7}$/u;

/** NaN for a missing value, and undefined for what is no number or could be two different ones. */
export function parseWrittenNumber(written: string, style: NumberStyle): number | undefined {
  const text = written.replace('−', '-');
  if (spellsMissing(text)) return NaN;
  const date = parseIsoDate(text);
  if (date !== undefined) return date;
  const grouped = GROUPED.exec(text);
  if (grouped && grouped[2] !== style.decimal) {
    const [, whole, separator, mark, fraction = '0'] = grouped;
    const isClear = mark ? !style.stated || mark === style.decimal : style.stated || !'.,'.includes(separator);
    return isClear ? Number(`${whole.replaceAll(separator, '')}.${fraction}`) : undefined;
  }
  if (style.decimal === '.') return parseDecimal(text);
  if (text.includes('.')) return undefined;
  return parseDecimal(style.decimal === ',' ? text.replace(',', '.') : text);
}

/** For text that was plainly meant as a number or a date: why it was not read, and what to do. */
export function strayAdvice(text: string): string | undefined {
  if (LOCAL_DATE.test(text) || WORDED_DATE.test(text))
    return 'which is not a valid date of the form YYYY-MM-DD. Write dates in that form.';
  if (MARKED.test(text)) {
    return "whose mark may separate decimals or thousands. Read the file with `decimal` set to ',' or '.'.";
  }
  return AMOUNT.test(text) ? 'which is not a plain number. Write it without symbols.' : undefined;
}

/** Such as `12 kg`. It may as well be a category, as `36 months` often is. */
export function hasUnit(text: string): boolean {
  return WITH_UNIT.test(text);
}
