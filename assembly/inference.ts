// The kernels that a fitted model needs.

export { describeCategories } from './columns/categories';
export { columnBytes, describeValues } from './columns/column';
export { describeForest, FOREST_BYTES } from './predict/forest';
export { PACKING_BYTES, packTree } from './predict/pack';
export { openTrace, traceBytes, traceRow } from './predict/trace';
export { predictionScratchBytes, predictRow, predictRows } from './predict/vote';
// Exported only to keep it a function of its own, which an engine can optimise while a long prediction runs.
export { walkToLeaves } from './predict/walk';
export { linkTree } from './tree/linked';
export { summarizeTree } from './tree/summarize';
