import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';

export type ByteSource =
  ArrayBuffer | ArrayBufferView | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array | string>;

/** A Node stream that was given an encoding yields text. */
type Chunk = Uint8Array | string;

const CHUNK_LENGTH = 1 << 20;

/** The source's content, unpacked if it starts as gzip does. */
export async function* readChunks(source: ByteSource, name: string): AsyncGenerator<Chunk> {
  const chunks = toChunks(source);
  try {
    const head: Chunk[] = [];
    const magic: unknown[] = [];
    while (magic.length < 2) {
      const { done, value } = await chunks.next();
      if (done) break;
      head.push(value);
      magic.push(...value.slice(0, 2));
    }
    const all = (async function* () {
      yield* head;
      yield* chunks;
    })();
    yield* magic[0] === 0x1f && magic[1] === 0x8b ? gunzip(all, name) : all;
  } finally {
    await chunks.return(undefined);
  }
}

async function* toChunks(source: ByteSource): AsyncGenerator<Chunk, undefined> {
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer) {
    const bytes = ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
    for (let start = 0; start < bytes.length; start += CHUNK_LENGTH) yield bytes.subarray(start, start + CHUNK_LENGTH);
    return;
  }
  const stream = source instanceof Blob ? source.stream() : source;
  if (typeof stream !== 'object' || stream === null || !(Symbol.asyncIterator in stream)) throw sourceError(source);
  for await (const chunk of stream) {
    if (typeof chunk !== 'string' && !ArrayBuffer.isView(chunk)) throw sourceError(chunk);
    yield chunk;
  }
}

function sourceError(found: unknown): TreefitError {
  const message = `A table is read from a path, bytes, a Blob or a stream of bytes, not from ${showValue(found)}.`;
  return new TreefitError('INVALID_DATA', message);
}

async function* gunzip(chunks: AsyncIterator<Chunk>, name: string): AsyncGenerator<Uint8Array> {
  let sourceFailed = false;
  const packed = new ReadableStream<BufferSource>({
    async pull(controller) {
      const { done, value } = await chunks.next().catch((error: unknown) => {
        sourceFailed = true;
        throw error;
      });
      if (done) controller.close();
      else controller.enqueue(value as BufferSource);
    },
  });
  try {
    yield* packed.pipeThrough(new DecompressionStream('gzip'));
  } catch (cause) {
    if (sourceFailed) throw cause;
    throw new TreefitError('INVALID_FILE', `The gzip data in ${name} is damaged or cut short.`, { cause });
  }
}
