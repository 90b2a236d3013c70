import { footprint } from '../kernel/arena.js';
import type { Pointer, TrainingExports } from '../kernel/exports.js';
import type { Range } from '../kernel/ranges.js';
import type { Job } from '../kernel/work.js';

export interface OutOfBagPermutation {
  readonly forest: Pointer;
  readonly plan: Pointer;
  readonly featureCount: number;
  readonly rowCount: number;
  readonly trees: readonly { readonly index: number; readonly drawSeed: bigint; readonly shuffleSeed: bigint }[];
}

/** Offsets in the workspace. */
export function layOutPermutation(
  featureCount: number,
  rowCount: number,
): Record<'inBag' | 'rows' | 'scratch', number> {
  const inBag = footprint(featureCount * 8);
  const rows = inBag + footprint(rowCount / 8);
  return { inBag, rows, scratch: rows + footprint(rowCount * 8) };
}

/** For each tree that left rows out, the rise in its loss on them when each feature is shuffled. */
export const permuteOutOfBagJob: Job<OutOfBagPermutation, (Float64Array | null)[], TrainingExports> = {
  name: 'permute-out-of-bag',
  run({ exports, memory }, { forest, plan, featureCount, rowCount, trees }, { workspace }) {
    const offsets = layOutPermutation(featureCount, rowCount);
    const [inBag, rows, scratch] = [offsets.inBag, offsets.rows, offsets.scratch].map((offset) => workspace + offset);
    return trees.map(({ index, drawSeed, shuffleSeed }) => {
      exports.markRowsInBag(plan, drawSeed, inBag);
      const count = exports.permuteOutOfBag(forest, index, plan, shuffleSeed, inBag, workspace, rows, scratch);
      return count > 0 ? new Float64Array(memory.buffer, workspace, featureCount).slice() : null;
    });
  },
};

export const permuteRowsJob: Job<{ forest: Pointer; shuffled: Pointer; rows: Range }, void, TrainingExports> = {
  name: 'permute-rows',
  run({ exports }, { forest, shuffled, rows }, { workspace }) {
    exports.permuteRows(forest, shuffled, rows.start, rows.end, workspace);
  },
};
