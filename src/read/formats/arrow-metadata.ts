// Arrow's metadata is in FlatBuffers. flechette trusts the lengths of its lists, and one wrong byte can make it fill
// all memory, so they are checked first. Fields go by their numbers in Arrow's Message.fbs and Schema.fbs.
import { assertIntact } from './refusals.js';

/** Reading outside the bytes throws. */
export class FlatTable {
  static root(bytes: Uint8Array): FlatTable {
    return new FlatTable(new DataView(bytes.buffer, bytes.byteOffset, bytes.length), 0);
  }

  readonly position: number;

  /** `pointer` is where the offset of the table stands. */
  constructor(
    readonly view: DataView,
    pointer: number,
  ) {
    this.position = pointer + view.getUint32(pointer, true);
  }

  integer(field: number, bits: 8 | 16 | 32 | 64): number {
    const position = this.#find(field);
    return position === undefined
      ? 0
      : Number(this.view[bits === 64 ? 'getBigInt64' : (`getInt${bits}` as const)](position, true));
  }

  table(field: number): FlatTable | undefined {
    const pointer = this.#find(field);
    return pointer === undefined ? undefined : new FlatTable(this.view, pointer);
  }

  /** Where each item stands. */
  vector(field: number, itemLength: number): number[] {
    const start = this.table(field)?.position;
    if (start === undefined) return [];
    const length = this.view.getUint32(start, true);
    assertIntact(start + 4 + length * itemLength <= this.view.byteLength, 'A list is too long.');
    return Array.from({ length }, (_, index) => start + 4 + index * itemLength);
  }

  #find(field: number): number | undefined {
    const { view, position } = this;
    const layout = position - view.getInt32(position, true);
    const slot = 4 + 2 * field;
    const offset = slot < view.getInt16(layout, true) ? view.getInt16(layout + slot, true) : 0;
    return offset === 0 ? undefined : position + offset;
  }
}

/** The fields of a table that are lists, or lead to some. */
interface Shape {
  readonly lists: readonly number[];
  readonly tables?: (table: FlatTable) => [FlatTable | undefined, Shape][];
}

const [DECIMAL, UNION] = [7, 14];
const MOST_DECIMALS = 76;

const fieldsOf = (table: FlatTable, field: number): [FlatTable, Shape][] =>
  table.vector(field, 4).map((pointer) => [new FlatTable(table.view, pointer), FIELD]);

const FIELD: Shape = {
  lists: [5, 6],
  tables(field) {
    const [kind, type] = [field.integer(2, 8), field.table(3)];
    assertIntact(kind !== DECIMAL || (type?.integer(1, 32) ?? 0) <= MOST_DECIMALS, 'A decimal has too many places.');
    return [[kind === UNION ? type : undefined, { lists: [1] }], ...fieldsOf(field, 5)];
  },
};
const ROWS: Shape = {
  lists: [1, 2, 4],
  tables(batch) {
    // flechette makes arrays as long as a dictionary's column, and as a column's count of buffers.
    const integerAt = (position: number): number => Number(batch.view.getBigInt64(position, true));
    const [length, [firstColumn]] = [batch.integer(0, 64), batch.vector(1, 16)];
    assertIntact(length >= 0 && (!firstColumn || integerAt(firstColumn) === length), 'A batch has no clear length.');
    const claimed = batch.vector(4, 8).reduce((sum, position) => sum + Math.abs(integerAt(position)), 0);
    assertIntact(claimed <= batch.vector(2, 16).length, 'A batch lacks buffers.');
    return [];
  },
};
const messageOf = (header: Shape): Shape => ({ lists: [4], tables: (message) => [[message.table(2), header]] });

export const MESSAGES = {
  schema: messageOf({ lists: [1, 2], tables: (schema) => fieldsOf(schema, 1) }),
  dictionary: messageOf({ lists: [], tables: (dictionary) => [[dictionary.table(1), ROWS]] }),
  rows: messageOf(ROWS),
};

/** Every item takes up bytes of its own, so there can be no more items than bytes, however lists are nested. */
export function checkFlatTable(root: FlatTable, rootShape: Shape): void {
  let itemsLeft = root.view.byteLength;
  const pending: [FlatTable | undefined, Shape][] = [[root, rootShape]];
  for (const [table, shape] of pending) {
    if (!table) continue;
    for (const field of shape.lists) itemsLeft -= table.vector(field, 4).length;
    assertIntact(itemsLeft >= 0, 'The lists are too long.');
    for (const entry of shape.tables?.(table) ?? []) pending.push(entry);
  }
}
