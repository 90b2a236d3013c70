// Typed cells as a CSV file would spell them.
import type { Steps } from '../../core/steps.js';
import { FIXED } from '../../data/cell-forms.js';
import { takeValues } from '../../data/column.js';
import { spellDate, splitDate } from '../../data/dates.js';
import { cellToText } from '../../data/spelling.js';
import { TextList } from '../../data/text-list.js';
import { type Floats, WrittenCells } from '../../data/written-column.js';
import { POINT_STYLE, parseWrittenNumber } from '../../data/written-number.js';
import type { CsvOptions } from '../csv-options.js';

const LAST_TIME = 8.64e15;
const STRICT_UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Undefined for a list, an object, or bytes that are not text. */
export function spellCell(cell: unknown, options: CsvOptions): string | undefined {
  if (typeof cell === 'string') return spellText(cell.trim(), options);
  if (!(cell instanceof Uint8Array)) return cellToText(cell);
  try {
    return spellCell(STRICT_UTF8.decode(cell), options);
  } catch {
    return undefined;
  }
}

/** `decimal` is about numbers stored as text, which are then spelled as real ones are. */
function spellText(text: string, options: CsvOptions): string {
  const { decimal } = options;
  if (!decimal || !/^[^:]*\d[.,]\d/.test(text) || splitDate(text)) return text;
  return String(parseWrittenNumber(text, { decimal, stated: true, options }) ?? text);
}

/** Dates that are spelled only if they are used as text, which is slow and seldom done. */
export class DateCells extends WrittenCells {
  constructor(private readonly times: Floats) {
    super(new Uint8Array(times.length).fill(FIXED), times, new TextList(), POINT_STYLE);
  }

  override *take(rows: Uint32Array): Steps<WrittenCells> {
    return new DateCells(yield* takeValues(this.times, rows));
  }

  override textAt(row: number): string {
    return spellDate(this.times[row]);
  }
}

/** Whole milliseconds, as text gives. What is no date, such as a database's "infinity", is missing. */
export function toTime(milliseconds: number): number {
  return Math.abs(milliseconds) <= LAST_TIME ? Math.floor(milliseconds) : NaN;
}

/** Rounded once, as its text would be. A whole number stays exact, since it may be an identifier. */
export function scaleDecimal(unscaled: bigint | number, scale: number): bigint | number {
  return scale === 0 ? unscaled : Number(`${unscaled}e${-scale}`);
}
