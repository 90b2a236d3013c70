// What every node of a tree would lose on held-out rows if it were a leaf. Pruning is chosen from these.

import { Column } from '../columns/column';
import { Records, Span } from '../core/span';
import { Criterion } from '../impurity/criterion';
import { openTrace, traceRow } from '../predict/trace';
import { LinkedTree } from '../tree/linked';

/** Poisson is judged by squared error, since its own loss is infinite at a leaf of zeros. */
function lossOf(criterion: Criterion, answer: f64, target: f64): f64 {
  if (criterion <= Criterion.Error) return answer === target ? 0 : 1;
  const distance = abs(answer - target);
  return criterion === Criterion.AbsoluteError ? distance : distance * distance;
}

/**
 * `answers` has each node's class or number. `losses` has two floats for each node, to which this adds the loss of
 * all rows that reach it, and of those that stop at it.
 */
export function addNodeLosses(
  tree: LinkedTree,
  criterion: Criterion,
  answers: Span<f64>,
  columns: Records<Column>,
  targets: Span<f64>,
  weights: Span<f64>,
  start: i32,
  end: i32,
  losses: Span<f64>,
  scratch: usize,
): void {
  const trace = openTrace(scratch, columns, changetype<Span<f64>>(0));
  for (let row = start; row < end; row++) {
    const weight = weights.address === 0 ? 1 : weights[row];
    trace.row = row;
    for (let index = 0, count = traceRow(tree, trace); index < count; index++) {
      const visit = trace.visits[index];
      const loss = weight * visit.share * lossOf(criterion, answers[visit.node], targets[row]);
      losses[visit.node * 2] += loss;
      if (visit.isLast) losses[visit.node * 2 + 1] += loss;
    }
  }
}
