// The kernels that a fitted model needs.

export { describeCategories } from './columns/categories';
export { columnBytes, describeValues } from './columns/column';
export { describeForest, FOREST_BYTES, predictionScratchBytes, predictRow, predictRows } from './predict/forest';
export { PACKING_BYTES, packTree } from './predict/pack';
export { walkToLeaves } from './predict/walk';
export { summarizeTree } from './tree/summarize';
