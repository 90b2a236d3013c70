// What every node of a tree would lose on held-out rows if it were a leaf. Pruning is chosen from these.

import { Column } from '../columns/column';
import { Records, Span } from '../core/span';
import { Criterion } from '../impurity/criterion';
import { openTrace, traceRow } from '../predict/trace';
import { LinkedTree } from '../tree/linked';

/** Poisson is judged by squared error, since its own loss is infinite at a leaf of zeros. */
function lossOf(criterion: Criterion, answer: f64, target: f64): f64 {
  const isOfClasses = criterion === Criterion.Gini || criterion === Criterion.Entropy || criterion === Criterion.Error;
  if (isOfClasses) return answer === target ? 0 : 1;
  const distance = abs(answer - target);
  return criterion === Criterion.AbsoluteError ? distance : distance * distance;
}

/** A tree, some held-out rows, and the sums of their losses at each node. */
@unmanaged
export class NodeLosses {
  tree: LinkedTree;
  criterion: Criterion;
  /** Each node's class or number. */
  answers: Span<f64>;
  columns: Records<Column>;
  targets: Span<f64>;
  /** 0 when all rows weigh the same. */
  weights: Span<f64>;
  /** Two floats for each node: the loss of all rows that reach it, and that of the rows that stop at it. */
  losses: Span<f64>;
}

export function addNodeLosses(task: NodeLosses, start: i32, end: i32, scratch: usize): void {
  const weights = task.weights;
  const losses = task.losses;
  const trace = openTrace(scratch, task.columns, changetype<Span<f64>>(0));
  for (let row = start; row < end; row++) {
    const weight = weights.address === 0 ? 1 : weights[row];
    trace.row = row;
    for (let index = 0, count = traceRow(task.tree, trace); index < count; index++) {
      const visit = trace.visits[index];
      const loss = weight * visit.share * lossOf(task.criterion, task.answers[visit.node], task.targets[row]);
      losses[visit.node * 2] += loss;
      if (visit.isLast) losses[visit.node * 2 + 1] += loss;
    }
  }
}
