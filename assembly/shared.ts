// The constants, enums and records that TypeScript uses too. scripts/declare-kernels.ts writes the first two kinds to
// src/core/kernel-constants.generated.ts, and the layouts of the records to src/kernel/records.generated.ts.

export { BinSource } from './boost/bins';
export { BoostingPlan } from './boost/booster';
export { BUNDLING_BYTES } from './boost/bundles';
export { DatasetShape } from './boost/dataset';
export { ObjectiveKind } from './boost/objectives/index';
export { FeatureGain } from './classic/gains';
export { Column } from './columns/column';
export { Fold } from './columns/fold';
export { PROFILED_ROWS, SUMMARY_LENGTH } from './columns/profile';
export { RECORD_BYTES } from './core/workspace';
export { TILE_ROWS } from './explain/frame';
export { Explanation } from './explain/sweep';
export { PLAN_BYTES, Plan } from './grow/plan';
export { Criterion } from './impurity/criterion';
export { TargetTable } from './impurity/target-sums';
export { Shuffled } from './inspect/held-out';
export { NodeLosses } from './inspect/node-losses';
export { OutOfBagTree } from './inspect/out-of-bag';
export { FOREST_BYTES, Forest } from './predict/forest';
export { PackedTree } from './predict/pack';
export { MOST_SUMMED_LEAVES, PIECE_LEAVES } from './predict/sliced/forest';
export { TRACE_HEAD_BYTES, Visit } from './predict/trace';
export { Members } from './quantiles/leaves';
export { QuantileForest, QuantileQuery } from './quantiles/search';
export { HAS_NUMBERS, HAS_TEXTS, HAS_WIDE_NUMBERS, LINE_READER_BYTES, Lines, NARROW_BELOW } from './read/lines';
export { CAPITAL, EMPTY, FIXED, LARGEST_POWER, SCIENTIFIC, SHORTEST, TEXT } from './read/number';
export { FIRST_FLOAT_LIST, TREE_ARRAYS_BYTES, TreeList } from './tree/arrays';
export { EVERY_CHILD, LinkedNode, NO_CHILD } from './tree/linked';
export { SummaryArray } from './tree/summarize';
