const LONGEST_TEXT = 60;

/** A short form of any value, for a message. */
export function showValue(value: unknown): string {
  if (typeof value === 'string') {
    return JSON.stringify(value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value);
  }
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Date) return 'a date';
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value) ? 'an array' : 'an object';
}
