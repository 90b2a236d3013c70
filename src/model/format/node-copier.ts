import type { CompactArray } from '../tree/tree.js';
import type { ArrayType, Copier } from './web-copier.js';

/** Short arrays share blocks of this size, since a buffer for each would take longer than all the checks of a model. */
const BLOCK_BYTES = 2 ** 14;
const ALIGNMENT = 8;

export function createCopier(): Copier {
  const empties = new Map<ArrayType, CompactArray>();
  let buffer = new ArrayBuffer(0);
  let block = new Uint8Array(buffer);
  let used = 0;
  return (type, source, start, end) => {
    const size = end - start;
    if (size === 0) return empties.get(type) ?? (empties.set(type, new type(buffer, 0, 0)).get(type) as CompactArray);
    if (size > BLOCK_BYTES / 8) return new type(source.slice(start, end).buffer);
    if (used + size > block.length) {
      buffer = new ArrayBuffer(BLOCK_BYTES);
      block = new Uint8Array(buffer);
      used = 0;
    }
    block.set(source.subarray(start, end), used);
    const array = new type(buffer, used, size / type.BYTES_PER_ELEMENT);
    used += Math.ceil(size / ALIGNMENT) * ALIGNMENT;
    return array;
  };
}
