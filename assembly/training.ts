// All kernels.

export { reorderCells, reorderColumn } from './columns/copy';
export { orderRowsByValue, rankColumn, rankScratchBytes } from './columns/rank';
export { markRowsInBag, planDraws } from './grow/bootstrap';
export { emitTree } from './grow/emit';
export { budPart, budPartBytes, firstBud, handedOverBud, handedOverCount } from './grow/hand-over';
// An engine optimises a function only between calls. Exporting this one keeps it out of the loop that runs for a whole
// tree.
export { growNode } from './grow/node';
export { planBytes, planData, planSplits, planStops } from './grow/plan';
export { growTree, plantRoot } from './grow/tree';
export { layOutWorkspace, openWorkspace, RECORD_BYTES } from './grow/workspace';
export * from './inference';
