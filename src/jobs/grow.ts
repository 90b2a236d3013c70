import type { AllExports, Pointer, TrainingExports } from '../kernel/exports.generated.js';
import type { Kernel } from '../kernel/instance.js';
import type { Job } from '../kernel/work.js';
import type { Tree } from '../model/tree/tree.js';
import { readTree } from '../model/tree/tree-memory.js';

/** A node that is waiting to grow: its record and its rows. */
export type OpenNode = readonly Uint8Array[];
const OPEN_NODE_PARTS = [0, 1];

/** What trees grow by. A module that compiles the grower for another criterion names the kernels that it replaces. */
export interface Grower {
  readonly plan: Pointer;
  /** The row-major copy of the features, if the trees read one. */
  readonly rowMajor?: Pointer;
  readonly layOut?: 'layOutTargetsWorkspace';
  readonly open?: 'openTargetsWorkspace';
  readonly grow?: 'growSurvivalTree' | 'growTargetsTree';
  readonly emit?: 'emitTargetsTree';
}

export interface GrowInput extends Grower {
  /** The `room` that the workspace was measured with. */
  readonly room: number;
  readonly seeds: readonly bigint[];
  /** The children of a node with this many rows are handed back as open nodes. 0 grows whole trees. */
  readonly sharedRows: number;
  /** The node to grow in place of the root. */
  readonly openNode?: OpenNode;
}

/** A subtree, or the open node that it has yet to grow from. A node with one child stands for the next of `grafts`. */
export interface Part {
  tree?: Tree;
  openNode?: OpenNode;
  grafts: readonly Part[];
}

function viewOpenNodePart(
  { exports, memory }: Kernel<TrainingExports>,
  grower: Pointer,
  openNode: Pointer,
  part: number,
): Uint8Array {
  return new Uint8Array(
    memory.buffer,
    exports.openNodePart(grower, openNode, part) >>> 0,
    exports.openNodePartBytes(openNode, part) >>> 0,
  );
}

/** Gives no tree if cancelled. */
function growPart(kernel: Kernel<TrainingExports>, grower: Pointer, input: GrowInput, openNode?: OpenNode): Part {
  const { exports, memory } = kernel as Kernel<AllExports>;
  // The record comes first, and says where the rows go.
  if (openNode)
    for (const part of OPEN_NODE_PARTS)
      viewOpenNodePart(kernel, grower, exports.firstOpenNode(grower), part).set(openNode[part]);
  if (!exports[input.grow ?? 'growTree'](grower, input.sharedRows)) return { grafts: [] };
  const openNodes = Array.from({ length: exports.handedOverCount(grower) }, (_, index) =>
    OPEN_NODE_PARTS.map((part) =>
      viewOpenNodePart(kernel, grower, exports.handedOverNode(grower, index), part).slice(),
    ),
  );
  const paused = openNodes.splice(openNodes.length - exports.pausedCount(grower));
  const { tree, grafts } = readTree(memory, exports[input.emit ?? 'emitTree'](grower) >>> 0);
  const parts: Part[] = openNodes.map((shared) => ({ openNode: shared, grafts: [] }));
  while (paused.length > 0) parts.push(growPart(kernel, grower, input, paused.shift()));
  return { tree, grafts: grafts.map((index) => parts[index]) };
}

/** Gives a part for each seed, or fewer if cancelled. */
export const growJob: Job<GrowInput, Part[], TrainingExports> = {
  name: 'grow',
  onlyReads: true,
  run(kernel, input, { workspace, cancelFlag }) {
    const { plan, room, rowMajor, seeds, openNode } = input;
    const grower = (kernel.exports as AllExports)[input.open ?? 'openWorkspace'](plan, workspace, room, cancelFlag);
    if (rowMajor) kernel.exports.useRowMajor(grower, rowMajor);
    const parts: Part[] = [];
    for (const seed of seeds) {
      kernel.exports.plantRoot(grower, seed);
      const part = growPart(kernel, grower, input, openNode);
      if (!part.tree) break;
      parts.push(part);
    }
    return parts;
  },
};

/** Tells whether the copy can be used. */
export const rowMajorJob: Job<{ plan: Pointer; rowMajor: Pointer }, boolean, TrainingExports> = {
  name: 'row-major',
  run: ({ exports }, { plan, rowMajor }) => Boolean(exports.fillRowMajor(plan, rowMajor)),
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
