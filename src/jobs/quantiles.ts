import type { Pointer, RefitsExports } from '../kernel/exports.generated.js';
import type { Range } from '../kernel/ranges.js';
import type { Job } from '../kernel/work.js';
import type { CompactArray } from '../model/tree/tree.js';
import { poolLeaves } from './pool-leaves.js';

interface RowsInput {
  readonly forest: Pointer;
  readonly columns: Pointer;
  readonly rows: Range;
  /** Where the first of `rows` is answered. */
  readonly output: Pointer;
}

export const findLeavesJob: Job<RowsInput & { stride: number }, void, RefitsExports> = {
  name: 'find-leaves',
  run({ exports }, { forest, columns, rows, output, stride }, { workspace }) {
    exports.findLeaves(forest, columns, rows.start, rows.end - rows.start, output, stride, workspace);
  },
};

interface PooledTree {
  readonly members: Pointer;
  /** The `pools` of that record. */
  readonly pools: Pointer;
  readonly childCounts: CompactArray;
  readonly leaves: CompactArray;
}

export const listMembersJob: Job<
  { weights: Pointer; poolSize: number; trees: readonly PooledTree[] },
  void,
  RefitsExports
> = {
  name: 'list-members',
  run({ exports, memory }, { weights, poolSize, trees }, { workspace }) {
    for (const { members, pools, childCounts, leaves } of trees) {
      const found = poolLeaves(childCounts, leaves, poolSize);
      new Uint32Array(memory.buffer, pools, found.pools.length).set(found.pools);
      new Uint32Array(memory.buffer, workspace, leaves.length).set(leaves);
      exports.listMembers(members, found.count, workspace, weights, leaves.length);
    }
  },
};

export const quantilesJob: Job<{ query: Pointer; rows: Range }, void, RefitsExports> = {
  name: 'quantiles',
  run({ exports }, { query, rows }, { workspace }) {
    exports.predictQuantiles(query, rows.start, rows.end - rows.start, workspace);
  },
};
