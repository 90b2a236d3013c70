import { Region } from '../kernel/arena.js';
import { CRITERIA } from '../kernel/exports.js';
import { localEngine } from '../kernel/local-engine.js';
import type { Forest } from './packed-forest.js';
import type { Tree } from './tree.js';
import { stagedTreeBytes, stageTree } from './tree-memory.js';

/** Per node. */
export interface TreeSummary {
  readonly samples: Float64Array;
  readonly weights: Float64Array;
  readonly impurities: Float64Array;
  /** Only for regression. */
  readonly values: Float64Array;
}

export function summarizeTree({ schema, settings }: Forest, tree: Tree): TreeSummary {
  const { arena, exports, memory } = localEngine();
  const nodeCount = tree.childCounts.length;
  const region = new Region(arena);
  try {
    const staged = region.allocate(stagedTreeBytes(tree));
    const output = region.allocate(nodeCount * 32);
    stageTree(memory, tree, staged);
    exports.summarizeTree(staged, CRITERIA.indexOf(settings.criterion), schema.classes?.length ?? 0, output);
    const floats = new Float64Array(memory.buffer, output, nodeCount * 4).slice();
    const [samples, weights, impurities, values] = [0, 1, 2, 3].map((part) =>
      floats.subarray(part * nodeCount, (part + 1) * nodeCount),
    );
    return { samples, weights, impurities, values };
  } finally {
    region.release();
  }
}
