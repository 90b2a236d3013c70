// The kernels that every fit may need.

export { halfway } from './columns/column';
export { reorderCells, reorderColumn } from './columns/copy';
export { digestColumn, digestFilled, digestZeros } from './columns/digest';
export { foldColumnBytes, takeFoldColumn } from './columns/fold';
export { sampleCells, summarizeSample } from './columns/profile';
export { rankColumn, rankScratchBytes } from './columns/rank';
export { hashColumn, markUnequalTwins } from './columns/twins';
export { markRowsInBag } from './grow/bootstrap';
export { emitTree } from './grow/emit';
export {
  firstOpenNode,
  handedOverCount,
  handedOverNode,
  openNodePart,
  openNodePartBytes,
  pausedCount,
} from './grow/hand-over';
export { meanPathLength, planIsolation } from './grow/isolation';
// An engine optimises a function only between calls. Exporting this one keeps it out of the loop that runs for a whole
// tree.
export { growNode } from './grow/node';
export { preparePlan } from './grow/plan';
export { fillRowMajor, rowMajorBytes } from './grow/row-major/copy';
// `growRowMajorNode` and `growTwoClassSubtree` are exported for the same reason as `growNode`.
export { growRowMajorNode, useRowMajor } from './grow/row-major/node';
export { growTree, plantRoot } from './grow/tree';
export { growTwoClassSubtree } from './grow/two-classes/subtree';
export { layOutWorkspace, openWorkspace } from './grow/workspace';
export * from './inference';
