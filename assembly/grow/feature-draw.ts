// Draws a node's features and has each propose a split.
//
// The draw order is one array: first the features known to be constant here, then those drawn so far, then the rest.
// A node only shuffles what follows its own constants, so every node still on the stack finds its constants in place.

import { Column } from '../columns/column';
import { gatherCodes } from '../columns/gather';
import { randomAt, toIndex } from '../core/random';
import { Records } from '../core/span';
import { proposeBestCut } from '../split/best-cut';
import { proposeAtRandom } from '../split/random-cut';
import { Proposal } from '../split/search';
import { proposeSubset } from '../split/subset';
import { Grower } from './grower';

export function drawTreeFeatures(grower: Grower, seed: u64): void {
  const plan = grower.plan;
  const order = grower.treeOrder;
  for (let feature = 0; feature < plan.featureCount; feature++) order[feature] = feature;
  if (plan.featuresPerTree === plan.featureCount) return;
  for (let place = 0; place < plan.featuresPerTree; place++) {
    const other = place + toIndex(randomAt(~seed, place), plan.featureCount - place);
    const feature = order[other];
    order[other] = order[place];
    order[place] = feature;
  }
}

export function restartDrawOrder(grower: Grower): void {
  for (let place = 0; place < grower.plan.featureCount; place++) {
    grower.drawOrder[place] = grower.treeOrder[place];
    grower.placeInDraw[grower.treeOrder[place]] = place;
  }
}

function moveFeature(grower: Grower, feature: i32, from: i32, to: i32): void {
  const displaced = grower.drawOrder[to];
  grower.drawOrder[from] = displaced;
  grower.placeInDraw[displaced] = from;
  grower.drawOrder[to] = feature;
  grower.placeInDraw[feature] = to;
}

function drawFeature(grower: Grower): i32 {
  const place = grower.drawnEnd++;
  const other = place + toIndex(grower.search.random.next(), grower.plan.featuresPerTree - place);
  const feature = grower.drawOrder[other];
  moveFeature(grower, feature, other, place);
  return feature;
}

function markConstant(grower: Grower, feature: i32): void {
  moveFeature(grower, feature, grower.placeInDraw[feature], grower.constantCount++);
}

function propose(grower: Grower, columns: Records<Column>, feature: i32): Proposal {
  const column = columns[feature];
  let proposal: Proposal;
  if (grower.plan.cutsAtRandom) proposal = proposeAtRandom(grower.search, feature, column);
  else if (column.categoryCount > 0) proposal = proposeSubset(grower.search, feature, column);
  else proposal = proposeBestCut(grower.search, feature, column);
  if (proposal === Proposal.Constant) markConstant(grower, feature);
  return proposal;
}

/** Ties go to the first found, so later features cannot win. */
function isPerfect(grower: Grower): bool {
  const search = grower.search;
  return search.floor >= search.ceiling - search.statistics.tolerance;
}

/** Has the features that have been drawn propose in the order of their columns. */
export function proposeDrawnFeatures(grower: Grower, columns: Records<Column>): void {
  for (let feature = 0; feature < grower.plan.featureCount && !isPerfect(grower); feature++) {
    const place = grower.placeInDraw[feature];
    if (place >= grower.constantCount && place < grower.drawnEnd) propose(grower, columns, feature);
  }
}

function drawWithoutProposing(grower: Grower, columns: Records<Column>): void {
  const plan = grower.plan;
  const statistics = grower.search.statistics;
  const codes = grower.search.current.codes;
  if (plan.featuresPerSplit >= plan.featuresPerTree - grower.constantCount) grower.drawnEnd = plan.featuresPerTree;
  while (grower.drawnEnd < plan.featuresPerTree && grower.drawnEnd - grower.constantCount < plan.featuresPerSplit) {
    const feature = drawFeature(grower);
    gatherCodes(columns[feature], statistics.rows, statistics.count, codes);
    if (codes.lowest === codes.highest) markConstant(grower, feature);
  }
}

export function proposeFeatures(grower: Grower, columns: Records<Column>): void {
  const plan = grower.plan;
  grower.drawnEnd = grower.constantCount;
  if (plan.tiesToEarliestColumn) {
    drawWithoutProposing(grower, columns);
    proposeDrawnFeatures(grower, columns);
    return;
  }
  let wanted = plan.featuresPerSplit;
  while (wanted > 0 && grower.drawnEnd < plan.featuresPerTree && !isPerfect(grower)) {
    wanted -= i32(propose(grower, columns, drawFeature(grower)) === Proposal.Made);
  }
}
