import { TreefitError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { Content } from '../byte-source.js';
import { gunzip } from './node-gunzip.js';
import { checkUnpackedSize, refuseFile, refuseSize } from './refusals.js';

/** Pieces are short, since one may unpack to a thousand times its size before anything is taken from it. */
const PIECE_LENGTH = 1 << 15;
const BLANK = /^[\s,;|"]*$/;

export async function* readGzip(packed: Content): AsyncGenerator<Uint8Array> {
  async function* readPieces(): AsyncGenerator<Uint8Array> {
    for (let piece = await packed.take(PIECE_LENGTH); piece.length > 0; piece = await packed.take(PIECE_LENGTH))
      yield piece;
  }
  const isBlank = (bytes: Uint8Array): boolean => BLANK.test(new TextDecoder().decode(bytes));
  let [unpacked, blank] = [0, 0];
  try {
    for await (const chunk of gunzip(readPieces())) {
      unpacked += chunk.length;
      checkUnpackedSize(unpacked, packed.received, packed.name);
      blank = isBlank(chunk.subarray(0, 64)) && isBlank(chunk) ? blank + chunk.length : 0;
      if (blank > LIMITS.blankBytes)
        refuseSize(`${packed.name} has more than ${LIMITS.blankBytes} bytes of blank lines. Remove them.`);
      yield chunk;
    }
  } catch (cause) {
    if (cause instanceof TreefitError) throw cause;
    refuseFile(`The gzip data in ${packed.name} is damaged or cut short.`, cause);
  }
}
