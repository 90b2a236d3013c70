// Typed cells as a CSV file would spell them.
import { cellToText } from '../../data/spelling.js';

const STRICT_UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Undefined for a list, an object, or bytes that are not text. */
export function spellCell(cell: unknown): string | undefined {
  if (!(cell instanceof Uint8Array)) return cellToText(cell)?.trim();
  try {
    return STRICT_UTF8.decode(cell).trim();
  } catch {
    return undefined;
  }
}

/** Takes milliseconds since 1970. What is no date, such as a database's "infinity", is missing. */
export function spellDate(time: unknown): string {
  const date = new Date(Math.floor(Number(time ?? NaN)));
  return Number.isNaN(date.getTime()) ? '' : date.toISOString().replace(/(?:T00:00:00)?\.000Z|Z/, '');
}

/** Rounded once, as its text would be. A whole number stays exact, since it may be an identifier. */
export function scaleDecimal(unscaled: bigint | number, scale: number): bigint | number {
  return scale === 0 ? unscaled : Number(`${unscaled}e${-scale}`);
}
