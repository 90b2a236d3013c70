// The out-of-bag kernel scores a tree by squared error, which a few high risks would dominate. So a risk r is scored as
// r / (1 + r): the share of the observed events among the observed and the expected. The true risk still scores best.

import { writeField } from '../kernel/record.js';
import { PLAN } from '../kernel/records.generated.js';
import type { Fitting } from '../learn/plan.js';
import { viewOrder } from '../learn/stage/stage.js';
import type { Tree } from '../model/tree/tree.js';

/** Gives the plan other targets and scoring weights, so no tree can grow by it afterwards. Returns the trees to score. */
export function scoreByShares(fitting: Fitting, expectedEvents: Float64Array, trees: readonly Tree[]): Tree[] {
  const { engine, region, data, plan } = fitting;
  const order = viewOrder(engine, fitting.order, data.rowCount) as Uint32Array;
  const totals = expectedEvents.map((expected) => (expected > 0 ? 1 + expected : -expected));
  const targets = region.copyIn(totals.map((total, place) => (expectedEvents[place] > 0 ? 1 / total : 0)));
  const weights = region.copyIn(totals.map((total, place) => total * (data.weights?.[order[place]] ?? 1)));
  writeField(engine.memory, plan, PLAN, 'targets', targets);
  writeField(engine.memory, plan, PLAN, 'sampleWeights', weights);
  return trees.map((tree) => ({ ...tree, values: new Float64Array(tree.values).map((risk) => risk / (1 + risk)) }));
}
