// The table of gains at the root, which textbooks work out by hand.

import { Span } from '../core/span';
import { Criterion } from '../impurity/criterion';
import { startAtRoot } from './descend';
import { summarizeEntries } from './entries';
import { Learner } from './learner';
import { costOf, proposeClassicSplit } from './propose';

/**
 * Returns the impurity of all rows, and writes three floats for each feature: its gain, its split information, and its
 * threshold or NaN. It changes the plan's criterion.
 */
export function measureGains(learner: Learner, criterion: Criterion, figures: Span<f64>): f64 {
  const statistics = learner.search.statistics;
  learner.plan.criterion = criterion;
  summarizeEntries(learner, startAtRoot(learner));
  for (let feature = 0; feature < learner.plan.featureCount; feature++) {
    const column = learner.plan.columns[feature];
    const candidate = proposeClassicSplit(learner, feature, 0);
    const isCut = candidate.isValid !== 0 && column.categoryCount === 0;
    figures[feature * 3] = candidate.isValid && candidate.gain > 1e-14 ? candidate.gain : 0;
    figures[feature * 3 + 1] = candidate.isValid ? candidate.splitInformation : 0;
    figures[feature * 3 + 2] = isCut ? column.thresholdBetween(candidate.cut, candidate.nextCode) : NaN;
  }
  return costOf(learner, statistics.classWeights) / statistics.totalWeight;
}
