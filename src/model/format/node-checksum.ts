/** The CRC-32 of `bytes`, signed. To continue one, give it as `earlier`. */
export function checksum(bytes: Uint8Array, earlier = 0): number {
  // Given no bytes, zlib starts anew. It is loaded here so that importing the library does not wait for it.
  return bytes.length > 0 ? process.getBuiltinModule('node:zlib').crc32(bytes, earlier >>> 0) | 0 : earlier;
}
