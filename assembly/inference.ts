// The kernels that a fitted model needs.

export { describeCategories } from './columns/categories';
export { columnBytes, describeValues } from './columns/column';
// Exported only to keep it a function of its own, which an engine can optimise while a long prediction runs.
export { voteBlock } from './predict/binned';
export { describeForest, describeShallow, FOREST_BYTES } from './predict/forest';
export { PACKING_BYTES, packTree } from './predict/pack';
export { openTrace, traceBytes, traceRow } from './predict/trace';
export { predictionScratchBytes, predictRow, predictRows } from './predict/vote';
export { walkToLeaves } from './predict/walk';
export { linkTree } from './tree/linked';
export { summarizeTree, summaryBytes } from './tree/summarize';
