// Typed cells as a CSV file would spell them.
import type { Steps } from '../../core/steps.js';
import { takeValues } from '../../data/codes.js';
import type { Floats } from '../../data/number-array.js';
import { spellDate, splitDate } from '../../data/text/dates.js';
import { FIXED } from '../../data/text/number-forms.js';
import { cellToText } from '../../data/text/spelling.js';
import { TextList } from '../../data/text/text-list.js';
import { spellTime } from '../../data/text/times.js';
import { WrittenCells } from '../../data/text/written-column.js';
import { POINT_STYLE, parseWrittenNumber } from '../../data/text/written-number.js';
import { decodeBytes, type Temporal } from '../../data/typed-cells.js';
import { LATEST_TIME } from '../../features/calendar.js';
import type { CsvOptions } from '../csv-options.js';

/** Undefined for a list, an object, or bytes that are not text. */
export function spellCell(cell: unknown, options: CsvOptions): string | undefined {
  const value = cell instanceof Uint8Array ? decodeBytes(cell) : cell;
  return typeof value === 'string' ? spellText(value.trim(), options) : cellToText(value);
}

/** `decimal` is about numbers stored as text, which are then spelled as real ones are. */
function spellText(text: string, options: CsvOptions): string {
  const { decimal } = options;
  if (!decimal || !/^[^:]*\d[.,]\d/.test(text) || splitDate(text)) return text;
  return String(parseWrittenNumber(text, { decimal, stated: true, options }) ?? text);
}

/** Dates or times that are spelled only if they are used as text, which is slow and seldom done. */
export class TemporalCells extends WrittenCells {
  constructor(
    private readonly times: Floats,
    private readonly kind: Temporal,
  ) {
    super(new Uint8Array(times.length).fill(FIXED), times, new TextList(), POINT_STYLE);
  }

  override *take(rows: Uint32Array): Steps<WrittenCells> {
    return new TemporalCells(yield* takeValues(this.times, rows), this.kind);
  }

  override textAt(row: number): string {
    return (this.kind === 'dates' ? spellDate : spellTime)(this.times[row]);
  }
}

/** Whole milliseconds, as text gives. What is no date, such as a database's "infinity", is missing. */
export function toTime(milliseconds: number): number {
  return Math.abs(milliseconds) <= LATEST_TIME ? Math.floor(milliseconds) : NaN;
}
