/** Input past these is refused before any large allocation. */
export const LIMITS = {
  rows: 50_000_000,
  features: 1_000_000,
  classes: 10_000,
  categories: 1_000_000,
  trees: 100_000,
  /** Rows times classes, where they are scored together. */
  probabilities: 500_000_000,
  threads: 256,
  /** Of a regression target or a weight, so that sums of squares stay finite. */
  magnitude: 1e100,
} as const;
