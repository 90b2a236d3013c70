import { cellToText } from './text/spelling.js';

type Nested = Record<string, unknown>;

/** The keys and values of a cell that is itself a record. DuckDB keeps those of a struct under `entries`. */
export function readNested(cell: unknown): Nested | undefined {
  if (typeof cell !== 'object' || cell === null) return undefined;
  if (Object.getPrototypeOf(cell) === Object.prototype && !Object.hasOwn(cell, 'toString')) return cell as Nested;
  if (Symbol.iterator in cell || 'items' in cell) return undefined;
  if ('entries' in cell) return readNested(cell.entries);
  return cellToText(cell) === undefined ? (cell as Nested) : undefined;
}

/** The cell that a dotted name such as `address.city` leads to: null below a null, and undefined if a key is absent. */
export function findNested(record: object, name: string): unknown {
  for (let end = name.indexOf('.'); end >= 0; end = name.indexOf('.', end + 1)) {
    const [key, rest] = [name.slice(0, end), name.slice(end + 1)];
    if (!hasKey(record, key)) continue;
    const cell = (record as Nested)[key];
    if (cell === null || cell === undefined) return null;
    const nested = readNested(cell);
    const found = nested && (hasKey(nested, rest) ? (nested[rest] ?? null) : findNested(nested, rest));
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Whether a record has no key for a column. A key whose value is null is there. */
export function lacksCell(record: object, name: string): boolean {
  return !hasKey(record, name) && findNested(record, name) === undefined;
}

/** Every object inherits `constructor` and `__proto__`, which does not make them its columns. */
export function hasKey(record: object, name: string): boolean {
  return Object.hasOwn(record, name) || (name in record && !(name in Object.prototype));
}
