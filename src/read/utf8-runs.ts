import { createDecoder } from './formats/decode-text.js';

export type Chunks = AsyncIterable<Uint8Array | string>;

export const LINE_FEED = 10;
/** Text is turned into UTF-8 this much at a time. */
const TEXT_LENGTH = 1 << 18;

/** The chunks as UTF-8. Bytes that claim to be UTF-8 already are not checked here. */
async function* toUtf8(chunks: Chunks, encoding: string, name: string): AsyncGenerator<Uint8Array> {
  const decode = createDecoder(encoding, name);
  const isUtf8 = new TextDecoder(encoding).encoding === 'utf-8';
  const encoder = new TextEncoder();
  let halfPair = '';
  for await (const chunk of chunks) {
    if (typeof chunk !== 'string' && isUtf8) {
      yield chunk;
      continue;
    }
    for (let start = 0; start < chunk.length; start += TEXT_LENGTH) {
      const part = chunk.slice(start, start + TEXT_LENGTH);
      const text = halfPair + decode(part);
      halfPair = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
      yield encoder.encode(halfPair ? text.slice(0, -1) : text);
    }
  }
  yield encoder.encode(halfPair + decode());
}

/** The last place up to `end`, and after `start`, where a line ends. Failing that, where a character starts. */
export function findCut(bytes: Uint8Array, start: number, end: number): number {
  if (end >= bytes.length) return bytes.length;
  const lineLength = bytes.subarray(start, end).lastIndexOf(LINE_FEED) + 1;
  if (lineLength > 0) return start + lineLength;
  let cut = end;
  while (cut > end - 3 && (bytes[cut] & 0xc0) === 0x80) cut--;
  return cut;
}

/** Runs of up to `nextLength()` bytes, cut by `findCut`. Each is overwritten by the next. */
export async function* readUtf8Runs(
  chunks: Chunks,
  { encoding = 'utf-8', name }: { encoding?: string; name: string },
  nextLength: () => number,
): AsyncGenerator<Uint8Array> {
  let wanted = nextLength();
  // One byte more than a run shows whether a character goes on.
  let buffer = new Uint8Array(wanted + 1);
  let filled = 0;
  for await (const chunk of toUtf8(chunks, encoding, name)) {
    for (let taken = 0; taken < chunk.length; ) {
      const part = chunk.subarray(taken, taken + wanted + 1 - filled);
      buffer.set(part, filled);
      taken += part.length;
      filled += part.length;
      if (filled <= wanted) continue;
      const cut = findCut(buffer, 0, wanted);
      yield buffer.subarray(0, cut);
      const rest = buffer.subarray(cut, filled);
      wanted = Math.max(wanted, nextLength());
      if (buffer.length <= wanted) buffer = new Uint8Array(wanted + 1);
      buffer.set(rest);
      filled = rest.length;
    }
  }
  yield buffer.subarray(0, filled);
}
