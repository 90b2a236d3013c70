// Cuts an Arrow stream or file into its messages, since flechette reads only what is whole in memory.
import { LIMITS } from '../../core/limits.js';
import { type Content, joinBytes, type Ranges } from '../byte-source.js';
import { checkFlatTable, FlatTable, MESSAGES } from './arrow-metadata.js';
import { readSignature } from './detect.js';
import { assertIntact, refuseSize } from './refusals.js';

export interface Message {
  readonly kind: 'schema' | 'dictionary' | 'rows';
  /** The message's own table: a Schema, a DictionaryBatch or a RecordBatch. */
  readonly header: FlatTable;
  /** All of it, as it stands in a stream. */
  readonly bytes: Uint8Array;
}

type Take = (length: number) => Promise<Uint8Array>;

const KINDS = [undefined, 'schema', 'dictionary', 'rows'] as const;
const CONTINUATION = -1;
/** The length of the footer, and `ARROW1`. */
const TRAILER_LENGTH = 10;
const BLOCK_LENGTH = 24;

export async function* readMessages(content: Content): AsyncGenerator<Message> {
  if ((await readSignature(content)).startsWith('ARROW1'))
    return yield* readFile(await content.openRanges(), content.name);
  for (;;) {
    const message = await readMessage((length) => content.take(length), content.name);
    if (!message) return;
    yield message;
  }
}

/** Follows the footer, because a file may hold its dictionaries last, and not every writer starts it as a stream. */
async function* readFile({ size, read }: Ranges, name: string): AsyncGenerator<Message> {
  const trailer = await read(size - TRAILER_LENGTH, size);
  assertIntact(new TextDecoder().decode(trailer.subarray(4)) === 'ARROW1', 'It has no footer.');
  const bytes = await read(size - TRAILER_LENGTH - readInteger(trailer), size - TRAILER_LENGTH);
  const footer = FlatTable.root(bytes);
  yield describe(wrapSchema(bytes, footer));
  for (const block of [...footer.vector(2, BLOCK_LENGTH), ...footer.vector(3, BLOCK_LENGTH)]) {
    let position = Number(footer.view.getBigInt64(block, true));
    const message = await readMessage((length) => {
      position += length;
      return read(position - length, position);
    }, name);
    assertIntact(message, 'A block is empty.');
    yield message;
  }
}

/** A message whose header is the schema in a file's footer: a table of three fields, with the footer behind it. */
function wrapSchema(bytes: Uint8Array, footer: FlatTable): Uint8Array {
  const schema = footer.table(1);
  assertIntact(schema, 'It has no schema.');
  const prefix = Int32Array.of(CONTINUATION, 32 + bytes.length, 16);
  // The lengths of this list and of the table, and where the version, the kind and the header stand in the table.
  const layout = Int16Array.of(10, 12, 4, 6, 8, 0);
  const table = Int32Array.of(12, footer.integer(0, 16) | (KINDS.indexOf('schema') << 16), 8 + schema.position, 0);
  return joinBytes([...[prefix, layout, table].map(({ buffer }) => new Uint8Array(buffer)), bytes]);
}

/** Undefined at the end of a stream, which need not be marked. */
async function readMessage(take: Take, name: string): Promise<Message | undefined> {
  async function takeAll(length: number): Promise<Uint8Array> {
    if (length > LIMITS.heldBytes) {
      refuseSize(`${name} declares a batch of more than ${LIMITS.heldBytes} bytes. Save it in smaller batches.`);
    }
    const bytes = await take(length);
    assertIntact(bytes.length === length, 'It ends inside a message.');
    return bytes;
  }
  const first = await take(4);
  if (first.length === 0) return undefined;
  const length = readInteger(readInteger(first) === CONTINUATION ? await takeAll(4) : first);
  if (length === 0) return undefined;
  const metadata = await takeAll(length);
  const body = await takeAll(FlatTable.root(metadata).integer(3, 64));
  // Before version 0.15 there was no continuation mark, and the body was aligned without it.
  const padding = new Uint8Array(-length & 7);
  const prefix = new Uint8Array(Int32Array.of(CONTINUATION, length + padding.length).buffer);
  return describe(joinBytes([prefix, metadata, padding, body]));
}

function describe(bytes: Uint8Array): Message {
  const message = FlatTable.root(bytes.subarray(8, 8 + readInteger(bytes.subarray(4))));
  const [kind, header] = [KINDS[message.integer(1, 8)], message.table(2)];
  assertIntact(kind && header, 'A message is of an unknown kind.');
  checkFlatTable(message, MESSAGES[kind]);
  return { kind, header, bytes };
}

function readInteger(bytes: Uint8Array): number {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getInt32(0, true);
}
