import { type DataType, Type, tableFromIPC } from '@uwdata/flechette';
import { LIMITS } from '../../core/limits.js';
import { checkLimit } from '../../data/check-limit.js';
import type { Content } from '../byte-source.js';
import { withCodecs } from './arrow-codecs.js';
import { type Message, readMessages } from './arrow-messages.js';
import { scaleDecimal } from './cells.js';
import { assertIntact, checkUnpackedSize, refuseSize } from './refusals.js';
import type { TableCollector } from './table-collector.js';

type Decoded = ReturnType<typeof tableFromIPC>;

/** Small messages are decoded together, since the schema and the dictionaries are decoded again each time. */
const GROUP_BYTES = 1 << 18;
const BLOCK_ROWS = 1 << 14;

export async function* readArrow(content: Content, table: TableCollector): AsyncGenerator<void> {
  const { name } = content;
  let [packed, unpacked] = [0, 0];
  for await (const messages of groupMessages(readMessages(content))) {
    const rowCounts = messages.filter(({ kind }) => kind === 'rows').map(({ header }) => header.integer(0, 64));
    for (const { kind, header, bytes } of messages) {
      // Even in batches, since a column of nulls can claim any length in no bytes.
      if (kind !== 'schema')
        checkLimit('rows', (kind === 'rows' ? header : header.table(1))?.integer(0, 64) ?? 0, name);
      packed += bytes.length;
    }
    const heldLimit = unpacked + LIMITS.heldBytes;
    const decoded = withCodecs(
      () =>
        tableFromIPC(
          messages.map(({ bytes }) => bytes),
          { useBigInt: true, useDecimalInt: true },
        ),
      (length) => {
        unpacked += length;
        checkUnpackedSize(unpacked, packed, name);
        if (unpacked > heldLimit) {
          refuseSize(`${name} has a batch of more than ${LIMITS.heldBytes} bytes. Save it in smaller batches.`);
        }
      },
    );
    yield* addRows(decoded, rowCounts, table);
  }
}

/** Each group can be decoded alone: it starts with the schema and the dictionaries then in force. */
async function* groupMessages(messages: AsyncIterable<Message>): AsyncGenerator<Message[]> {
  const idOf = ({ kind, header }: Message): number | undefined =>
    kind === 'dictionary' ? header.integer(0, 64) : undefined;
  let context: Message[] = [];
  let group: Message[] = [];
  let room = GROUP_BYTES;
  for await (const message of messages) {
    assertIntact((message.kind === 'schema') === (context.length === 0), 'It must start with its one schema.');
    group.push(message);
    if (message.kind !== 'rows') {
      const isDelta = message.kind === 'dictionary' && message.header.integer(2, 8) !== 0;
      if (!isDelta) context = context.filter((earlier) => idOf(earlier) !== idOf(message));
      context.push(message);
      continue;
    }
    room -= message.bytes.length;
    if (room > 0) continue;
    yield group;
    group = [...context];
    room = context.reduce((sum, { bytes }) => sum + bytes.length, GROUP_BYTES);
  }
  yield group;
}

function* addRows({ schema, children }: Decoded, rowCounts: readonly number[], table: TableCollector): Generator<void> {
  const columns = table.open(schema.fields.map(({ name }) => name ?? ''));
  for (const [part, rowCount] of rowCounts.entries()) {
    const batches = children.map(({ data }) => data[part]);
    assertIntact(
      batches.every(({ length }) => length === rowCount),
      'The columns differ in length.',
    );
    table.expectRows(table.rowCount + rowCount);
    for (let first = 0; first < rowCount; first += BLOCK_ROWS) {
      const end = Math.min(rowCount, first + BLOCK_ROWS);
      const start = table.beginRows(end - first);
      for (const [index, column] of columns.entries()) {
        const type = valueTypeOf(schema.fields[index].type);
        if ('children' in type || type.typeId === Type.Interval) column.markNested(start);
        if (column.isNested) continue;
        const cells: ArrayLike<unknown> = batches[index].slice(first, end);
        assertIntact(
          cells.length === end - first && !(Array.isArray(cells) && cells.includes(undefined)),
          'A column lacks values.',
        );
        column.holdsDates = type.typeId === Type.Date || type.typeId === Type.Timestamp;
        yield column.add(start, type.typeId === Type.Decimal ? scaleDecimals(cells, type.scale) : cells);
      }
      yield table.endRows();
    }
  }
}

function valueTypeOf(type: DataType): DataType {
  if (type.typeId === Type.Dictionary) return type.dictionary;
  return type.typeId === Type.RunEndEncoded ? type.children[1].type : type;
}

function scaleDecimals(cells: ArrayLike<unknown>, scale: number): unknown[] {
  return Array.from(cells, (cell) => (cell === null ? null : scaleDecimal(cell as bigint | number, scale)));
}
