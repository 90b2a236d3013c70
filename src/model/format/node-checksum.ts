import crc32 from 'crc-32';

/** The CRC-32 of `bytes`, signed. To continue one, give it as `earlier`. */
export function checksum(bytes: Uint8Array, earlier = 0): number {
  return crc32.buf(bytes, earlier);
}
