// The kernels that a fitted model and the metrics need.

export { describeCategories, describeValues } from './columns/column';
export { hashCells, pickHashes, sortHashes } from './columns/row-hashes';
export { orderRowsByValue, sortScratchBytes } from './columns/sort-rows';
export { keepSparseRows } from './columns/sparse-rows';
export * from './compact';
export { predictRows, slicedCycles } from './predict/predict';
export { voteFromExits } from './predict/sliced/exits';
export { finishSlicing } from './predict/sliced/finish-slicing';
// The steps of a prediction, such as these, `maskFeature` and `walkToLeaves`, are exported only to stay functions of
// their own, which an engine can optimise while a long prediction runs.
export { addLeafValues, countBoundaries, maskBoundaries, transposePlanes } from './predict/sliced/leaves';
export { openSlicer, slicedBytes, slicerBytes, sliceTree } from './predict/sliced/slice-tree';
export { maskSparseRows } from './predict/sliced/sparse-tests';
export { maskFeature } from './predict/sliced/tests';
export { maskTests, sumBlock, sumTrees } from './predict/sliced/vote';
export { predictSparseRows, sparseScratchBytes } from './predict/sparse';
export { openTrace, traceBytes, traceRow } from './predict/trace';
export { sendEveryRow, sendRows } from './predict/vote';
export { walkToLeaves } from './predict/walk';
export { fallsBytes, measureFalls } from './tree/falls';
