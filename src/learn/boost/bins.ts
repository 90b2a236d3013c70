// Turns a booster's features into bins, and lays those out in groups for its histograms.

import { max } from 'd3-array';
import { binJob, bundleJob, interleaveJob } from '../../jobs/boost.js';
import type { Pointer } from '../../kernel/exports.js';
import { type Dealer, dealRanges, runRanges } from '../../kernel/ranges.js';
import { runBatch, runOneJob, type Work, withRegion } from '../../kernel/work.js';
import type { Fitting } from '../plan.js';
import { joinRows } from './rows.js';
import type { RowSet } from './validation.js';

const CELLS_BINNED_PER_MILLISECOND = 300_000;

/** `total` is the time that all the rounds will take. */
export function* binFeatures(fitting: Fitting, booster: Pointer, sets: readonly RowSet[], total: number): Work<void> {
  const { engine, region, data, settings } = fitting;
  const { exports } = engine;
  const { features } = data.schema;
  const rows = joinRows(
    Uint32Array,
    sets.map((set) => set.rows),
  );
  const milliseconds = (features.length * rows.length) / CELLS_BINNED_PER_MILLISECOND;
  const common = {
    booster,
    columns: sets[0].columns,
    validation: sets[1].columns,
    maxBins: settings.maxBins as number,
  };
  const mostCategories = max(features, ({ categories }) => categories?.length ?? 0) as number;
  yield* withRegion(engine, (listRegion) => {
    const listed = listRegion.copyIn(rows);
    return runRanges({
      job: binJob,
      milliseconds,
      // Ordering a category takes more room than ranking a row, and a warm start may have more categories than rows.
      workspaceBytes: exports.rankScratchBytes(data.rowCount + mostCategories * 2),
      count: features.length,
      inputOf: (range) => ({ ...common, features: range, rows: listed }),
    });
  });
  const room = region.allocate(Math.floor(features.length / 2) * rows.length);
  const bundling = { job: bundleJob, milliseconds: milliseconds / 4, workspaceBytes: exports.BUNDLING_BYTES.value };
  const cells = region.allocate((yield* runOneJob(bundling, { booster, room })) * rows.length);
  let nextGroups: Dealer | undefined;
  // It is given the time of all the rounds, so that it is told of the threads that they will have.
  yield* runBatch({
    job: interleaveJob,
    milliseconds: total,
    workspaceBytes: 0,
    next(threads) {
      nextGroups ??= dealRanges(exports.planGroups(booster, threads, cells), milliseconds);
      const groups = nextGroups(threads);
      return groups && { booster, groups };
    },
  });
}
