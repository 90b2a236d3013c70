// Moves trees between JavaScript and the `TreeArrays` record of assembly/tree/arrays.ts: an address and a length for
// each field.

import type { Pointer } from '../../kernel/exports.js';
import { buildTree, compact, TREE_FIELDS, type Tree, type TreeField } from './tree.js';

const FLOAT_FIELDS: ReadonlySet<TreeField> = new Set(['thresholds', 'samples', 'weights', 'values', 'impurities']);
const RECORD_BYTES = 128;

function viewList(buffer: ArrayBuffer, record: Uint32Array, index: number): Float64Array | Uint32Array {
  const List = FLOAT_FIELDS.has(TREE_FIELDS[index]) ? Float64Array : Uint32Array;
  return new List(buffer, record[index * 2], record[index * 2 + 1]);
}

export function stagedTreeBytes(tree: Tree): number {
  return TREE_FIELDS.reduce((bytes, field) => bytes + tree[field].length * 8, RECORD_BYTES);
}

export function stageTree({ buffer }: WebAssembly.Memory, tree: Tree, pointer: Pointer): void {
  const record = new Uint32Array(buffer, pointer, TREE_FIELDS.length * 2);
  let next = pointer + RECORD_BYTES;
  TREE_FIELDS.forEach((field, index) => {
    record[index * 2] = next;
    record[index * 2 + 1] = tree[field].length;
    if (tree[field].length > 0) viewList(buffer, record, index).set(tree[field]);
    next += tree[field].length * 8;
  });
}

/** `grafts` tells which handed-over bud each node with one child stands for. */
export function readTree({ buffer }: WebAssembly.Memory, pointer: Pointer): { tree: Tree; grafts: number[] } {
  const record = new Uint32Array(buffer, pointer, (TREE_FIELDS.length + 1) * 2);
  return {
    tree: buildTree((_, index) => compact(viewList(buffer, record, index))),
    grafts: Array.from(viewList(buffer, record, TREE_FIELDS.length)),
  };
}
