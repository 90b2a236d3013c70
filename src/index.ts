export { LIMITS } from './core/limits.js';
export type { FitOptions, Progress } from './core/options.js';
export { Table } from './data/table.js';
export {
  type ClassCurves,
  type ClassificationEvaluation,
  type ClassScores,
  classCurves,
  type EvaluateOptions,
  type Evaluation,
  evaluate,
  type RegressionEvaluation,
} from './inspect/evaluate.js';
export { type Fitted, fit, fitSync } from './learn/fit.js';
export * from './metrics/of-arrays.js';
export type { PrecisionRecallCurve, RocCurve } from './metrics/probabilities.js';
export type { Scored, Scoring } from './metrics/scoring.js';
export * from './model-types.js';
export type { CsvOptions } from './read/csv-options.js';
export { parseCsv } from './read/parse-csv.js';
export type { BatchOptions, ReadOptions } from './read/read-options.js';
export { readBatches, readTable, type TableSource } from './read/read-table.js';
export { type Split, type SplitOptions, trainTestSplit } from './select/train-test-split.js';
export { load } from './store/load.js';
export { loadModel, saveModel } from './store/node-files.js';
