import { decompressZstd } from 'hyparquet-compressors';

/** Fills `output`. Without it, the decoder would allocate whatever the packed bytes ask for. */
export function unpackZstd(input: Uint8Array, output: Uint8Array): Uint8Array {
  // The decoder compares `output` with a number, which would otherwise spell out every byte of it as text.
  return decompressZstd(input, Object.assign(output, { valueOf: () => 0 }));
}
