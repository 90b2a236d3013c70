const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const INFINITY = /^[+-]?inf(?:inity)?$/i;
const MISSING =
  /^(?:#?n\/?a|n\.a\.|#\S+[!?]|<na>|-?nan|nat|null|none|nil|0000-00-00(?: 00:00:00)?|\\n|[?–—]|\.\.?|--?)?$/i;

/** Unlike `Number`, refuses `0x1A` and the empty string. */
export function parseDecimal(text: string): number | undefined {
  if (DECIMAL.test(text)) return Number(text);
  if (INFINITY.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return undefined;
}

/** These words mean missing only among numbers: among other text, `NA` may be North America. */
export function spellsMissing(text: string): boolean {
  return MISSING.test(text);
}

export function spellsBoolean(text: string): boolean {
  return /^(?:true|false)$/i.test(text);
}

export function spellsYesOrNo(text: string): boolean {
  return /^(?:true|false|yes|no|[tfyn]|ja|nein|nee|oui|non|s[ií]|sim|não|да|нет|是|否)$/i.test(text);
}

/** One key for spellings that differ only in character width, spacing or a final full stop. */
export function foldSpacing(text: string): string {
  return text.normalize('NFKC').trim().replace(/\s+/g, ' ').replace(/\.$/, '');
}

/** One key for spellings that differ only as slips of typing do, letter case included. */
export function foldSpelling(text: string): string {
  return foldSpacing(text).toLowerCase();
}

/** Such as `1.234`, which is over a thousand where commas mark decimals. */
export function isAmbiguousPoint(text: string): boolean {
  return /^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text);
}

/** Such as `007`, which is a code and not the number 7. */
export function isZeroPadded(text: string): boolean {
  return /^0\d+$/.test(text);
}

/** A cell of a categorical column: empty when it is missing, and undefined when it can be no category. */
export function cellToText(cell: unknown): string | undefined {
  if (typeof cell === 'string') return cell;
  if (cell === null || cell === undefined || Number.isNaN(cell)) return '';
  if (typeof cell === 'number' || typeof cell === 'boolean' || typeof cell === 'bigint') return String(cell);
  if (cell instanceof Date) return Number.isNaN(cell.getTime()) ? '' : cell.toISOString();
  return typeof cell === 'object' ? spellObject(cell) : undefined;
}

/** Decimals, and the dates, times and ids of drivers and date libraries, spell themselves. Collections are no values. */
function spellObject(cell: { toISOString?: () => string; toString?: unknown }): string | undefined {
  if (Symbol.iterator in cell || 'items' in cell || 'entries' in cell) return undefined;
  if (typeof cell.toISOString === 'function') return cell.toISOString() ?? '';
  const text = typeof cell.toString === 'function' ? String(cell) : '[object';
  return text.startsWith('[object') ? undefined : text;
}
