/** From 0 to `count` less 1. */
export function listIndexes(count: number): Uint32Array<ArrayBuffer> {
  return new Uint32Array(count).map((_, index) => index);
}

/** A view, and no copy. */
export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}
