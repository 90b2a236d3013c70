import type { Progress } from '../core/options.js';

const ROWS_PER_REPORT = 4096;

/** Gives a function to call as rows are predicted, with their number. It reports every few thousand rows, and the last. */
export function countPredicted(total: number, report?: (progress: Progress) => void): (rowCount: number) => void {
  let [done, reported] = [0, 0];
  return (rowCount) => {
    done += rowCount;
    if (done < total && done - reported < ROWS_PER_REPORT) return;
    reported = done;
    report?.({ phase: 'predict', done, total });
  };
}
