// The hazard over time of a row whose risk is 1, from which a survival model gives its curves.

import { listIndexes } from '../../core/arrays.js';
import { inSlices } from '../../data/slices.js';
import type { Work } from '../../kernel/work.js';
import type { BaselineHazard } from '../../model/survival-curves.js';
import type { Tree } from '../../model/tree/tree.js';
import type { Fitting } from '../plan.js';
import { thinSteps } from '../survival/thin-steps.js';
import { boostingKernels } from './kernels.js';
import { voteOnRows } from './rows.js';
import { listRuns } from './runs.js';

/** Where every row at risk has its event, the hazard would be infinite. */
const LEAST_SURVIVING = 1e-12;

/** Kalbfleisch and Prentice's estimate, with tied events at their mean risk. Under equal risks it is Kaplan and Meier's. */
export function* estimateHazard(fitting: Fitting, trees: readonly Tree[]): Work<BaselineHazard> {
  const { columns, data } = fitting;
  const { rowCount, targets, weights } = data;
  const { expWithoutTable, logarithm } = boostingKernels();
  const events = data.events as Float64Array;
  const risks = new Float64Array(rowCount);
  yield* voteOnRows(fitting, { columns, rows: listIndexes(rowCount) }, trees, (place, totals, row) => {
    risks[place] = expWithoutTable(Math.max(-100, Math.min(100, totals[row * 2])));
  });
  const { rows, ends } = yield* listRuns(fitting, data);
  // Both are filled from their ends, since the latest time comes first.
  const [times, steps] = [new Float64Array(rowCount), new Float64Array(rowCount)];
  let first = rowCount;
  let [atRisk, observed, observedRisk] = [0, 0, 0];
  yield* inSlices(rowCount, (start, end) => {
    for (let place = start; place < end; place++) {
      const row = rows[place];
      const weight = weights?.[row] ?? 1;
      atRisk += weight * risks[row];
      observed += weight * events[row];
      observedRisk += weight * events[row] * risks[row];
      if (ends[place] > place + 1 || observedRisk === 0) continue;
      times[--first] = targets[row];
      steps[first] = (-observed / observedRisk) * logarithm(Math.max(LEAST_SURVIVING, 1 - observedRisk / atRisk));
      [observed, observedRisk] = [0, 0];
    }
  });
  const hazards = steps.subarray(first);
  yield* inSlices(hazards.length - 1, (start, end) => {
    for (let index = start; index < end; index++) hazards[index + 1] += hazards[index];
  });
  return { times: thinSteps(times.subarray(first)), hazards: thinSteps(hazards) };
}
