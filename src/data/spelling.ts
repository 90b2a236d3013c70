const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const INFINITY = /^[+-]?inf(?:inity)?$/i;
const MISSING = /^(?:#?n\/?a|<na>|-?nan|nat|null|none|nil|\\n|[?.–—]|--?)?$/i;
const ISO_DATE = /^(\d{4}-\d\d-(\d\d))(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/;

/** Unlike `Number`, refuses `0x1A` and the empty string. */
export function parseDecimal(text: string): number | undefined {
  if (DECIMAL.test(text)) return Number(text);
  if (INFINITY.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return undefined;
}

/** Milliseconds since 1970. A time without a zone is UTC, so that a model does not depend on the machine. */
export function parseIsoDate(text: string): number | undefined {
  const match = ISO_DATE.exec(text);
  if (!match) return undefined;
  const [, date, day, time = '00:00', zone = 'Z'] = match;
  // Engines roll 30 February over into March.
  if (new Date(date).getUTCDate() !== Number(day)) return undefined;
  const offset = /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
  const value = Date.parse(`${date}T${time}${offset}`);
  return Number.isNaN(value) ? undefined : value;
}

/** These words mean missing only among numbers: among other text, `NA` may be North America. */
export function spellsMissing(text: string): boolean {
  return MISSING.test(text);
}

/** One key for spellings that differ only as slips of typing do: in case, width, surrounding space or a full stop. */
export function foldSpelling(text: string): string {
  return text.normalize('NFKC').trim().toLowerCase().replace(/\.$/, '');
}

/** Such as `007`, which is a code and not the number 7. */
export function isZeroPadded(text: string): boolean {
  return /^0\d+$/.test(text);
}

/** A cell of a numeric column: NaN when it is missing, and undefined when it is no number. */
export function cellToNumber(cell: unknown): number | undefined {
  if (typeof cell === 'number') return cell;
  if (cell === null || cell === undefined) return NaN;
  if (typeof cell === 'bigint' || cell instanceof Date) return Number(cell);
  if (typeof cell !== 'string') return undefined;
  const text = cell.trim();
  return parseDecimal(text) ?? (spellsMissing(text) ? NaN : parseIsoDate(text));
}

/** A cell of a categorical column: empty when it is missing, and undefined when it can be no category. */
export function cellToText(cell: unknown): string | undefined {
  if (typeof cell === 'string') return cell;
  if (cell === null || cell === undefined || Number.isNaN(cell)) return '';
  if (typeof cell === 'number' || typeof cell === 'boolean' || typeof cell === 'bigint') return String(cell);
  if (cell instanceof Date) return Number.isNaN(cell.getTime()) ? '' : cell.toISOString();
  return undefined;
}
