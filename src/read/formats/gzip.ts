import { TreefitError } from '../../core/errors.js';
import { nextTurn } from '../../core/node-turn.js';
import type { Content } from '../byte-source.js';
import { checkUnpackedSize, refuseFile } from './refusals.js';

/** One piece may unpack to a thousand times its size before anything is taken from it. */
const PIECE_LENGTH = 1 << 16;

export async function* gunzip(packed: Content): AsyncGenerator<Uint8Array> {
  const { readable, writable } = new DecompressionStream('gzip');
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  let feeding: Promise<undefined> | undefined;
  let unpacked = 0;

  async function feed(): Promise<undefined> {
    const piece = await packed.take(PIECE_LENGTH);
    // After the end, only the reader has news.
    if (piece.length === 0) return writer.close().then(() => new Promise(() => {}));
    await writer.write(piece as BufferSource);
    feeding = undefined;
  }

  try {
    for (;;) {
      // Piping would not do: Node's stream takes in thousands of chunks before it pushes back. It is fed when dry.
      const next = reader.read();
      let result = await Promise.race([next, nextTurn()]);
      while (!result) {
        feeding ??= feed();
        result = await Promise.race([next, feeding]);
      }
      if (result.done) return;
      unpacked += result.value.length;
      checkUnpackedSize(unpacked, packed.received, packed.name);
      yield result.value;
    }
  } catch (cause) {
    if (cause instanceof TreefitError) throw cause;
    refuseFile(`The gzip data in ${packed.name} is damaged or cut short.`, cause);
  } finally {
    reader.cancel().catch(() => {});
  }
}
