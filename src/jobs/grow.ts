import type { Pointer, TrainingExports } from '../kernel/exports.js';
import type { Kernel } from '../kernel/instance.js';
import type { Job, Lane } from '../kernel/work.js';
import type { Tree } from '../model/tree.js';
import { readTree } from '../model/tree-memory.js';

/** A node that is waiting to grow: its record and its rows. */
export type Bud = readonly Uint8Array[];
const BUD_PARTS = [0, 1];

export interface GrowInput {
  readonly plan: Pointer;
  readonly seeds: readonly bigint[];
  /** The children of a node with this many rows are handed back as buds. 0 grows whole trees. */
  readonly sharedRows: number;
  /** Grown in place of the root. */
  readonly bud?: Bud;
}

export interface GrownPart {
  /** A node with one child stands for the next of `buds`. */
  readonly tree: Tree;
  readonly buds: readonly Bud[];
}

function viewBudPart(
  { exports, memory }: Kernel<TrainingExports>,
  grower: Pointer,
  bud: Pointer,
  part: number,
): Uint8Array {
  return new Uint8Array(memory.buffer, exports.budPart(grower, bud, part) >>> 0, exports.budPartBytes(bud, part) >>> 0);
}

function growPart(kernel: Kernel<TrainingExports>, input: GrowInput, seed: bigint, lane: Lane): GrownPart | undefined {
  const { exports, memory } = kernel;
  const grower = exports.openWorkspace(input.plan, lane.workspace, lane.cancelFlag);
  exports.plantRoot(grower, seed);
  if (input.bud) {
    // The record comes first, and says where the rows go.
    for (const part of BUD_PARTS) viewBudPart(kernel, grower, exports.firstBud(grower), part).set(input.bud[part]);
  }
  if (!exports.growTree(grower, seed, input.sharedRows)) return undefined;
  const buds = Array.from({ length: exports.handedOverCount(grower) }, (_, index) =>
    BUD_PARTS.map((part) => viewBudPart(kernel, grower, exports.handedOverBud(grower, index), part).slice()),
  );
  const { tree, grafts } = readTree(memory, exports.emitTree(grower) >>> 0);
  return { tree, buds: grafts.map((index) => buds[index]) };
}

/** Gives a part for each seed, or fewer if cancelled. */
export const growJob: Job<GrowInput, GrownPart[], TrainingExports> = {
  name: 'grow',
  run(kernel, input, lane) {
    const parts: GrownPart[] = [];
    for (const seed of input.seeds) {
      const part = growPart(kernel, input, seed, lane);
      if (!part) break;
      parts.push(part);
    }
    return parts;
  },
};

export const markInBagJob: Job<
  { plan: Pointer; trees: readonly { seed: bigint; bits: Pointer }[] },
  void,
  TrainingExports
> = {
  name: 'mark-in-bag',
  run({ exports }, { plan, trees }) {
    for (const { seed, bits } of trees) exports.markRowsInBag(plan, seed, bits);
  },
};
