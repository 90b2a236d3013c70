import { MODEL_LIMITS } from './model-limits.js';

/** Input past these is refused before any large allocation. */
export const LIMITS = {
  ...MODEL_LIMITS,
  /** Characters in a row of a CSV file. */
  rowLength: 1 << 25,
  boostedLeaves: 4096,
  /** Rows times classes, where they are scored together. */
  probabilities: 500_000_000,
  /** The size of a result of `explain`, `partialDependence` or `predictQuantiles`. */
  resultBytes: 1_500_000_000,
  /** Points of a partial dependence or a survival curve. */
  gridPoints: 1000,
  /** Training rows times trees, under `keepTargets`. */
  keptTargets: 200_000_000,
  quantiles: 1000,
  /** Candidates of a search. */
  candidates: 100_000,
  /** Nodes of a tree that is written as text or drawn. */
  shownNodes: 200_000,
  shownCharacters: 200_000_000,
  /** Protocol buffers allow no more. */
  onnxBytes: 2_000_000_000,
  /** onnxruntime loads a tree by recursion, and crashes on a much deeper one. */
  onnxDepth: 1000,
  /** Classes of a confusion matrix that is drawn. */
  chartedClasses: 500,
  /** The size of a regression target or a weight, so that sums of squares stay finite. */
  magnitude: 1e100,
  /** Compressed data may unpack to this many bytes, or to `unpackedRatio` times its size if that is more. */
  unpackedBytes: 2_000_000_000,
  unpackedRatio: 100,
  /** The size of what must be in memory at once: a Parquet or Arrow file that comes as a stream, or one batch of it. */
  heldBytes: 2_000_000_000,
  /** The size of a workbook's part that is held in memory, such as its shared strings. */
  workbookBytes: 500_000_000,
  /** Cells from A1 to the last filled row and column of a sheet. */
  sheetCells: 50_000_000,
  /** Merged ranges in a sheet. */
  mergedRanges: 2_000_000,
  /** Characters of one JSON record, or of one column in an object of columns. */
  jsonCharacters: 100_000_000,
  /** How far the blank lines of a file may outnumber its other lines. A sheet saved as CSV can have a million. */
  blankLines: 5_000_000,
  /** The longest run of spaces, line ends and separators in gzip data. */
  blankBytes: 200_000_000,
} as const;
