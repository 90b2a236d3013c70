// The steps of one node: summarise its rows, and then either split it or make it a leaf.

import { countRows, HEAVIEST_COUNTED, prepareCounts } from '../counts/rows';
import { countClasses, prepareClasses } from '../impurity/classes';
import { Criterion } from '../impurity/criterion';
import { findMedian, prepareMedian } from '../impurity/median';
import { findMean, prepareMoments, regressionImpurity, restoreSmallMean } from '../impurity/moments';
import { padPayloads, TALLY_BYTES } from '../impurity/statistics';
import { NO_GAIN } from '../split/histogram';
import { PAIRWISE_ROWS } from '../split/rank-few';
import { settleWaiting } from '../split/refine';
import { NO_FEATURE } from '../split/search';
import { lowerCeiling, prepareTiny } from '../split/tiny';
import { applySplit } from './apply-split';
import { boundLeaf, recordMiddle } from './bounds';
import { endDraws, proposeDrawnFeatures, proposeFeatures, startDraws } from './feature-draw';
import { Bud, Grower, LEAF } from './grower';
import { goLocal, isWorthCopying } from './local-block';

/** Gathers read whole vectors of rows, so the next node's first rows make way for copies of one of ours. */
export function padRows(grower: Grower, bud: Bud): v128 {
  const rows = grower.rows.from(bud.start);
  const displaced = rows.vector(bud.count);
  rows.setVector(bud.count, i32x4.splat(rows[0]));
  return displaced;
}

/** Follows `padRows`. Returns whether the node is pure. */
export function summarizeNode(grower: Grower, bud: Bud): bool {
  const statistics = grower.search.statistics;
  statistics.count = bud.count;
  statistics.rows = grower.rows.from(bud.start);
  statistics.samples = grower.blocks[bud.block].samples;
  statistics.labelledCounts = grower.blocks[bud.block].labelledCounts;
  statistics.isCounted = false;
  if (grower.plan.classCount > 0) {
    if (!bud.isCounted) {
      const isPure = countClasses(statistics);
      bud.isCounted = i32(statistics.totalWeight <= HEAVIEST_COUNTED && grower.plan.counts);
      if (!bud.isCounted) return isPure;
    }
    return countRows(statistics, grower.search.current.codes);
  }
  const isPure = findMean(statistics);
  if (grower.plan.criterion === Criterion.Poisson) restoreSmallMean(statistics);
  return isPure;
}

function recordRegression(grower: Grower, bud: Bud): void {
  const statistics = grower.search.statistics;
  const node = grower.nodes[bud.node];
  node.value = statistics.center;
  node.impurity = regressionImpurity(statistics, grower.plan.criterion);
}

/** Every node stores its median, found before a split disturbs the order of its rows. */
function recordMedian(grower: Grower, bud: Bud): void {
  const statistics = grower.search.statistics;
  const mean = statistics.center;
  findMedian(statistics);
  recordRegression(grower, bud);
  statistics.center = mean;
}

/** Follows `summarizeNode`. */
export function makeLeaf(grower: Grower, bud: Bud): void {
  const statistics = grower.search.statistics;
  const node = grower.nodes[bud.node];
  node.feature = LEAF;
  node.link = bud.count;
  node.runStart = grower.leafWeightCount;
  if (grower.plan.classCount === 0) {
    if (grower.plan.criterion !== Criterion.AbsoluteError) recordRegression(grower, bud);
    node.weight = statistics.totalWeight;
    grower.leafWeightCount++;
  } else {
    const classCount = statistics.classCount;
    node.runLength = classCount;
    for (let index = 0; index < classCount; index++) {
      grower.leafClasses[grower.leafWeightCount] = statistics.classes[index];
      grower.leafWeights[grower.leafWeightCount++] = statistics.classWeights[index];
    }
  }
  if (grower.plan.isMonotonic) boundLeaf(grower, bud);
}

/** Most leaves of a full tree have one row, and need no statistics. */
export function makeLeafOfOneRow(grower: Grower, bud: Bud, nodeIndex: i32, place: i32): void {
  const block = grower.blocks[bud.block];
  const row = grower.rows[place];
  const node = grower.nodes[nodeIndex];
  node.feature = LEAF;
  node.link = 1;
  const leaf = grower.leafWeightCount++;
  if (grower.plan.classCount === 0) {
    node.value = block.samples[row].target;
    node.weight = block.samples[row].weight;
    node.impurity = 0;
    return;
  }
  node.runStart = leaf;
  node.runLength = 1;
  if (bud.isCounted) {
    grower.leafClasses[leaf] = block.labelledCounts[row] >> 16;
    grower.leafWeights[leaf] = (block.labelledCounts[row] & 0xffff) as i32;
  } else {
    grower.leafClasses[leaf] = block.samples[row].label;
    grower.leafWeights[leaf] = block.samples[row].weight;
  }
}

function startSearch(grower: Grower, bud: Bud, criterion: Criterion): void {
  const plan = grower.plan;
  const search = grower.search;
  const statistics = search.statistics;
  statistics.positiveRows = bud.count;
  if (statistics.isCounted) prepareCounts(statistics, bud.count > PAIRWISE_ROWS && !plan.cutsAtRandom);
  else if (plan.classCount > 0) prepareClasses(statistics, criterion);
  else prepareMoments(statistics, criterion);
  if (criterion === Criterion.AbsoluteError)
    prepareMedian(statistics, grower.nodes[bud.node].value, grower.nodes[bud.node].impurity);
  if (!statistics.isCounted) padPayloads(statistics);
  // A side that weighs exactly the minimum must not be lost to rounding.
  statistics.minimumLeafWeight = plan.minimumWeightShare * bud.rootWeight * statistics.weightScale * (1 - 1e-14);
  statistics.lowestMean = bud.lowestMean;
  statistics.highestMean = bud.highestMean;
  const forbidsCuts = plan.forbidsCuts || statistics.positiveRows < bud.count;
  statistics.bucketBytes = statistics.sumBytes + (forbidsCuts ? TALLY_BYTES : 0);
  search.feature = NO_FEATURE;
  search.waitingFeature = NO_FEATURE;
  search.keptFeature = NO_FEATURE;
  search.bestGain = NO_GAIN;
  search.floor = NO_GAIN;
  search.ceiling = statistics.cost;
  prepareTiny(search, plan.cutsAtRandom);
  if (plan.classCount === 0) lowerCeiling(search);
}

function trueGain(grower: Grower): f64 {
  const search = grower.search;
  return search.bestGain + (grower.plan.columns[search.feature].categoryCount > 0 ? search.discount : 0);
}

function searchAgain(grower: Grower, bud: Bud, criterion: Criterion): void {
  summarizeNode(grower, bud);
  startSearch(grower, bud, criterion);
  proposeDrawnFeatures(grower, grower.blocks[bud.block].columns);
  settleWaiting(grower.search);
}

/**
 * Where no cut changes a majority, all tie at an error gain of zero. Taking the lowest would peel off one row per
 * level, in quadratic time, so Gini picks among them.
 */
function breakErrorTie(grower: Grower, bud: Bud): void {
  searchAgain(grower, bud, Criterion.Gini);
  // Gini orders categories in its own way, and the leaf limits may forbid every cut of that order.
  if (grower.search.feature === NO_FEATURE) searchAgain(grower, bud, Criterion.Error);
}

function searchAndApply(grower: Grower, bud: Bud): bool {
  const plan = grower.plan;
  const search = grower.search;
  const statistics = search.statistics;
  search.random.state = bud.seed;
  startSearch(grower, bud, plan.criterion);
  proposeFeatures(grower, grower.blocks[bud.block].columns);
  settleWaiting(search);
  if (search.feature === NO_FEATURE) return false;
  bud.gain = trueGain(grower) * statistics.gainUnit;
  const reachable = bud.gain + statistics.tolerance * statistics.gainUnit;
  if (plan.minimumDecrease > 0 && reachable < plan.minimumDecrease * bud.rootWeight) return false;
  if (plan.criterion === Criterion.Error && !plan.cutsAtRandom && trueGain(grower) <= statistics.tolerance) {
    breakErrorTie(grower, bud);
  }
  applySplit(grower, bud);
  if (plan.isMonotonic) recordMiddle(grower, bud);
  return true;
}

/** Makes the bud a split, with its rows dealt out and its record ready for children to copy, or else a leaf. */
export function growNode(grower: Grower, bud: Bud, mayGoLocal: bool): bool {
  const plan = grower.plan;
  const statistics = grower.search.statistics;
  const displaced = padRows(grower, bud);
  const isPure = summarizeNode(grower, bud);
  if (bud.depth === 0) bud.rootWeight = statistics.totalWeight;
  if (plan.criterion === Criterion.AbsoluteError) recordMedian(grower, bud);
  let isSplit =
    !isPure && bud.depth < plan.maximumDepth && bud.count >= max(plan.minimumSplitRows, plan.minimumLeafRows * 2);
  if (isSplit) {
    startDraws(grower, bud.constantCount);
    if (mayGoLocal && isWorthCopying(grower, bud)) goLocal(grower, bud);
    isSplit = searchAndApply(grower, bud);
    endDraws(grower);
  }
  grower.rows.setVector(bud.start + bud.count, displaced);
  if (!isSplit) {
    makeLeaf(grower, bud);
    return false;
  }
  bud.constantCount = grower.constantCount;
  return true;
}
