// Turns a booster's features into bins, and lays those out in panels for its histograms.

import { max } from 'd3-array';
import { binJob, bundleJob, interleaveJob } from '../../jobs/boost.js';
import type { Pointer } from '../../kernel/exports.js';
import { dealRanges, runRanges } from '../../kernel/ranges.js';
import { runBatch, runOneJob, type Work, withRegion } from '../../kernel/work.js';
import type { Fitting } from '../plan.js';
import { BUDGET } from '../stage/capacity.js';
import { keepFeatures } from '../stage/stage.js';
import { joinRows } from './rows.js';
import type { RowSet } from './validation.js';

const CELLS_BINNED_PER_MILLISECOND = 300_000;
const CELLS_LAID_OUT_PER_MILLISECOND = 1_200_000;

/** Tables of values that are kept outside the arena come in for a wave of features at a time. */
export function* binFeatures(fitting: Fitting, booster: Pointer, sets: readonly RowSet[]): Work<void> {
  const { engine, data, settings, outside } = fitting;
  const { features } = data.schema;
  const columnBytes = engine.exports.columnBytes();
  const rows = joinRows(
    Uint32Array,
    sets.map((set) => set.rows),
  );
  const mostCategories = max(features, ({ categories }) => categories?.length ?? 0) as number;
  const waveSize = outside ? Math.ceil(BUDGET.stepBytes / 8 / data.rowCount) : features.length;
  for (let first = 0; first < features.length; first += waveSize) {
    const count = Math.min(waveSize, features.length - first);
    yield* withRegion(engine, (region) => {
      const common = { booster, rows: region.copyIn(rows), maxBins: settings.maxBins as number };
      const indexes = Array.from({ length: count }, (_, place) => first + place);
      const wave = outside ? keepFeatures({ ...fitting, region }, fitting, indexes) : fitting;
      const starts = sets.map(({ columns }) =>
        columns === fitting.columns ? wave.columns : columns + first * columnBytes,
      );
      return runRanges({
        job: binJob,
        milliseconds: (count * rows.length) / CELLS_BINNED_PER_MILLISECOND,
        // Ordering a category takes more room than ranking a row, and a warm start may have more categories than rows.
        workspaceBytes: engine.exports.rankScratchBytes(data.rowCount + mostCategories * 2),
        count,
        inputOf: ({ start, end }) => ({
          ...common,
          features: { start: first + start, end: first + end },
          columns: starts.map((column) => column + start * columnBytes),
        }),
      });
    });
  }
}

/** `total` is the time that all the rounds will take. */
export function* layOutBins(
  fitting: Fitting,
  booster: Pointer,
  rowCount: number,
  paddedRows: number,
  total: number,
): Work<void> {
  const { engine, region, data } = fitting;
  const { exports } = engine;
  const featureCount = data.schema.features.length;
  const milliseconds = (featureCount * rowCount) / CELLS_LAID_OUT_PER_MILLISECOND;
  const room = region.allocate(Math.floor(featureCount / 2) * paddedRows);
  const bundling = { job: bundleJob, milliseconds, workspaceBytes: exports.BUNDLING_BYTES.value };
  const bundleCount = yield* runOneJob(bundling, { booster, room });
  const cells = region.allocate(bundleCount * paddedRows);
  const nextRows = dealRanges(rowCount, milliseconds);
  let isPlanned = false;
  // It is given the time of all the rounds, so that it is told of the threads that they will have.
  yield* runBatch({
    job: interleaveJob,
    milliseconds: total,
    workspaceBytes: 0,
    next(threads) {
      if (!isPlanned) exports.planPanels(booster, threads, cells, bundleCount * rowCount < BUDGET.cachedBins);
      isPlanned = true;
      const rows = nextRows(threads);
      return rows && { booster, rows };
    },
  });
}
