export type { Executor } from './core/executor.js';
export { LIMITS } from './core/limits.js';
export type { FitOptions, IsolationOptions, Progress, WithTargets } from './core/options.js';
export { Table } from './data/table.js';
export { type ChartedConfusion, confusionChart } from './export/charts/confusion.js';
export { type Curves, precisionRecallChart, rocChart } from './export/charts/curves.js';
export { dependenceChart } from './export/charts/dependence.js';
export { type ChartedImportance, importanceChart } from './export/charts/importance.js';
export { calibrationChart, thresholdChart } from './export/charts/probabilities.js';
export { oobChart, pruningChart } from './export/charts/traces.js';
export { type DecisionStep, decisionPath } from './export/decision-path.js';
export { toDot } from './export/dot.js';
export { toMermaid } from './export/mermaid.js';
export { type OnnxOptions, toOnnx } from './export/onnx/to-onnx.js';
export type {
  ChartOptions,
  ClassChartOptions,
  ConfusionChartOptions,
  DependenceChartOptions,
  ImportanceChartOptions,
  RulesOptions,
  ShowOptions,
  ThresholdChartOptions,
} from './export/options.js';
export { type ReportOptions, toHtmlReport } from './export/report/report.js';
export { toRules } from './export/rules.js';
export { toText } from './export/text.js';
export { toSvg } from './export/tree-svg.js';
export { type CalibrateOptions, calibrate } from './inspect/calibrate.js';
export { type Costs, chooseThreshold, type ThresholdOptions } from './inspect/choose-threshold.js';
export { type ClassCurves, classCurves } from './inspect/class-curves.js';
export {
  type ClassificationEvaluation,
  type ClassScores,
  type EvaluateOptions,
  type Evaluation,
  evaluate,
  type MultiTargetEvaluation,
  type RankingEvaluation,
  type RegressionEvaluation,
  type SurvivalEvaluation,
} from './inspect/evaluate.js';
export { type Explanation, explain } from './inspect/explain.js';
export { type IntervalOptions, predictInterval } from './inspect/intervals.js';
export { type OobCurve, type OobCurveOptions, oobCurve } from './inspect/oob-curve.js';
export { findOverlap, type Overlap } from './inspect/overlap.js';
export { type DependenceOptions, type PartialDependence, partialDependence } from './inspect/partial-dependence.js';
export { type PermutationOptions, permutationImportance } from './inspect/permutation-importance.js';
export { type PruneOptions, prune, pruningPath } from './inspect/prune.js';
export { predictQuantiles, type QuantileOptions } from './inspect/quantiles.js';
export { selectTarget } from './inspect/select-target.js';
export { type FeatureGains, type GainsOptions, type SplitGains, splitGains } from './inspect/split-gains.js';
export { predictSurvival, type SurvivalOptions } from './inspect/survival.js';
export { type Fitted, fit } from './learn/fit.js';
export { fitSync } from './learn/fit-sync.js';
export type { Binning, CalibrationCurve } from './metrics/calibration.js';
export * from './metrics/of-arrays.js';
export * from './metrics/of-tasks.js';
export type { PrecisionRecallCurve, RocCurve } from './metrics/probabilities.js';
export type { Scored, Scoring } from './metrics/scoring.js';
export type { TreeOptions } from './model/tree/pick-tree.js';
export type { PruningPath } from './model/tree/weakest-links.js';
export * from './model-types.js';
export { setWorkerUrl } from './parallel/worker-url.js';
export type { CsvOptions } from './read/csv-options.js';
export { parseCsv } from './read/parse-csv.js';
export type { BatchOptions, ReadOptions } from './read/read-options.js';
export { readBatches, readTable, type TableSource } from './read/read-table.js';
export type { CrossValidateOptions } from './select/compare.js';
export { type CrossValidation, crossValidate } from './select/cross-validate.js';
export type { Grid, Interval, RandomGrid } from './select/grid.js';
export {
  type GridSearchOptions,
  gridSearch,
  type RandomSearchOptions,
  randomSearch,
  type Search,
  type SearchResult,
} from './select/search.js';
export { type Round, type Selection, type SelectOptions, selectFeatures } from './select/select-features.js';
export { type Split, type SplitOptions, trainTestSplit } from './select/train-test-split.js';
export { type ImportSource, importModel } from './store/import/import-model.js';
export type { ImportOptions } from './store/import/options.js';
export { load } from './store/load.js';
export { loadModel, saveModel } from './store/node-files.js';
