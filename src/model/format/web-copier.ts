import type { CompactArray } from '../tree/tree.js';

export interface ArrayType {
  new (buffer: ArrayBuffer, start?: number, length?: number): CompactArray;
  readonly BYTES_PER_ELEMENT: number;
}

/** Copies some bytes of a file, which need not be aligned, into an array. */
export type Copier = (type: ArrayType, source: Uint8Array, start: number, end: number) => CompactArray;

/** As node-copier.ts, with a buffer for each array. */
export const createCopier = (): Copier => (type, source, start, end) => new type(source.slice(start, end).buffer);
