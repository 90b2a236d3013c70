// Moves trees between JavaScript and the kernels' `TreeArrays`, which has an address and a length for each list.

import { FIRST_FLOAT_LIST, TREE_ARRAYS_BYTES, TreeList } from '../../core/kernel-constants.generated.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { buildTree, compact, TREE_FIELDS, type Tree } from './tree.js';

/** A tree has no use for about a third of its lists, and making an array costs more than filling a short one. */
const EMPTY = /* @__PURE__ */ new Uint8Array();

function viewList(buffer: ArrayBuffer, record: Uint32Array, list: TreeList): Float64Array | Uint32Array {
  return new (list < FIRST_FLOAT_LIST ? Uint32Array : Float64Array)(buffer, record[list * 2], record[list * 2 + 1]);
}

export function stagedTreeBytes(tree: Tree): number {
  return TREE_FIELDS.reduce((bytes, field) => bytes + tree[field].length * 8, TREE_ARRAYS_BYTES);
}

export function stageTree({ buffer }: WebAssembly.Memory, tree: Tree, pointer: Pointer): void {
  const record = new Uint32Array(buffer, pointer, TREE_ARRAYS_BYTES / 4);
  let next = pointer + TREE_ARRAYS_BYTES;
  for (const field of TREE_FIELDS) {
    const list = TreeList[field];
    record[list * 2] = next;
    const { length } = tree[field];
    record[list * 2 + 1] = length;
    if (length > 0) viewList(buffer, record, list).set(tree[field]);
    next += length * 8;
  }
}

/** `grafts` tells which handed-over open node each node with one child stands for. */
export function readTree({ buffer }: WebAssembly.Memory, pointer: Pointer): { tree: Tree; grafts: number[] } {
  const record = new Uint32Array(buffer, pointer, TREE_ARRAYS_BYTES / 4);
  return {
    tree: buildTree((field) =>
      record[TreeList[field] * 2 + 1] > 0 ? compact(viewList(buffer, record, TreeList[field])) : EMPTY,
    ),
    grafts: Array.from(viewList(buffer, record, TreeList.grafts)),
  };
}
