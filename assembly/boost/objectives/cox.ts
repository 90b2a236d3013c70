// Cox's partial likelihood, with Breslow's rule for tied times. A row's target is 1 if its event was observed, and the
// runs of `orderedRows` are the rows of equal times, from the latest to the earliest.

import { expWithoutTable } from '../../core/exponential';
import { floatPair, larger } from '../../core/lanes';
import { logarithm } from '../../core/logarithm';
import { Span } from '../../core/span';
import { Derivatives, LONGEST_LOG_STEP, Objective } from './objective';
import { exponential, loadFour, narrow } from './vectors';

/**
 * Its arrays lie in `scratch`. A period ends with each time at which some event was observed, and they count from the
 * latest. The rows that were censored before the first event have one more.
 */
@unmanaged
class Cox extends Objective {
  periodCount: i32;
  /** By period: the weight of its events, and the baseline hazard once `beginRound` is done. */
  events: Span<f64>;
  hazards: Span<f64>;
  /** By row. */
  periods: Span<i32>;
  risks: Span<f32>;
}

function beginFit(objective: Objective, _pairs: Span<v128>): void {
  const cox = changetype<Cox>(objective);
  cox.events = changetype<Span<f64>>(cox.scratch);
  cox.hazards = cox.events.from(cox.paddedRows);
  cox.periods = changetype<Span<i32>>(cox.hazards.from(cox.paddedRows + 2));
  cox.risks = changetype<Span<f32>>(cox.periods.from(cox.paddedRows));
  let period = 0;
  for (let place = 0, events = 0.0; place < cox.trainingCount; place++) {
    const row = cox.orderedRows[place];
    cox.periods[row] = period;
    events += cox.weights[row] * cox.targets[row];
    if (cox.runEnds[place] > place + 1 || events === 0) continue;
    cox.events[period++] = events;
    events = 0;
  }
  cox.periodCount = period;
  for (let row = cox.trainingCount; row < cox.firstValidationRow; row++) cox.periods[row] = period;
}

/** A validation row's score is held where the sums of the risks keep their digits. */
function validationRiskOf(objective: Objective, row: i32): f64 {
  return expWithoutTable(min(max(objective.scores[row], -100), 100));
}

function prepareRisks(cox: Cox): void {
  const scores = cox.scores;
  const risks = cox.risks;
  const count = cox.trainingCount;
  let row = 0;
  do {
    const powers = loadFour(scores, row);
    risks.setVector(row, inline.always(exponential(powers)));
    row += 4;
  } while (row < count);
}

/** The rows are read in their own order, and only the periods in that of time. */
function beginRound(objective: Objective, _pairs: Span<v128>): void {
  const cox = changetype<Cox>(objective);
  const periodCount = cox.periodCount;
  const hazards = cox.hazards;
  const periods = cox.periods;
  const weights = cox.weights;
  const risks = cox.risks;
  prepareRisks(cox);
  memory.fill(hazards.address, 0, ((periodCount + 1) as usize) << 3);
  for (let row = 0, count = cox.trainingCount; row < count; row++)
    hazards[periods[row]] += weights[row] * (risks[row] as f64);
  for (let period = 0, atRisk = 0.0; period < periodCount; period++) {
    atRisk += hazards[period];
    hazards[period] = cox.events[period] / larger(atRisk, f64.MIN_NORMAL_VALUE);
  }
  hazards[periodCount] = 0;
  for (let period = periodCount - 1, hazard = 0.0; period >= 0; period--) {
    hazard += hazards[period];
    hazards[period] = hazard;
  }
}

/** With the baseline hazard held still, the loss is Poisson's. Its Hessian bounds the true one from above. */
function differentiate(objective: Objective, _output: i32, row: i32, end: i32, derivatives: Derivatives): void {
  const cox = changetype<Cox>(objective);
  const hazards = cox.hazards;
  for (; row < end; row += 4) {
    const four = cox.periods.from(row);
    const baselines = narrow(
      floatPair(hazards[four[0]], hazards[four[1]]),
      floatPair(hazards[four[2]], hazards[four[3]]),
    );
    const expected = f32x4.mul(baselines, cox.risks.vector(row));
    derivatives.setFour(row, f32x4.sub(expected, loadFour(objective.targets, row)), expected);
  }
}

function validationLoss(objective: Objective): f64 {
  let loss: f64 = 0;
  let atRisk: f64 = 0;
  let events: f64 = 0;
  for (let place = objective.firstValidationRow; place < objective.rowCount; place++) {
    const row = objective.orderedRows[place];
    const event = objective.weights[row] * objective.targets[row];
    atRisk += objective.weights[row] * validationRiskOf(objective, row);
    events += event;
    loss -= event * objective.scores[row];
    if (objective.runEnds[place] > place + 1 || events === 0) continue;
    loss += events * logarithm(atRisk);
    events = 0;
  }
  return loss;
}

export function defineCox(objective: Objective): void {
  objective.scratchBytes = ((objective.paddedRows + 1) as f64) * 24;
  objective.longestStep = LONGEST_LOG_STEP;
  objective.startingScore = (_objective, _output, _pairs) => 0;
  objective.beginFit = beginFit;
  objective.beginRound = beginRound;
  objective.differentiate = differentiate;
  objective.validationLoss = validationLoss;
}
