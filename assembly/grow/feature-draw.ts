// Draws a node's features and has each propose a split.
//
// The draw order is one array: first the features known to be constant here, then those drawn so far, then the rest.
// Every move is undone, a draw when its node is done and a constant when its branch is. So what a node draws depends on
// its path alone, and a tree with tighter limits on depth or rows is the top of the tree without them.

import { Column } from '../columns/column';
import { gatherCodes } from '../columns/gather';
import { randomAt, toIndex } from '../core/random';
import { Records, Span } from '../core/span';
import { proposeBestCut } from '../split/best-cut';
import { NO_GAIN } from '../split/histogram';
import { Prospect, screenListed } from '../split/listed';
import { proposeAtRandom } from '../split/random-cut';
import { Proposal } from '../split/search';
import { proposeSubset } from '../split/subset';
import { proposeTargetsSubset } from '../split/targets/subset';
import { Grower } from './grower';

function swapPlaces(order: Span<i32>, first: i32, second: i32): void {
  const feature = order[first];
  order[first] = order[second];
  order[second] = feature;
}

/** Only the moves of constants keep `placeInDraw` up to date. */
function moveConstant(grower: Grower, place: i32): void {
  const order = grower.drawOrder;
  const other = grower.movedFrom[place];
  swapPlaces(order, place, other);
  grower.placeInDraw[order[place]] = place;
  grower.placeInDraw[order[other]] = other;
}

/** Puts the order back as the node's parent left it, with this many constants. */
export function startDraws(grower: Grower, constantCount: i32): void {
  while (grower.constantCount > constantCount) moveConstant(grower, --grower.constantCount);
  grower.drawnEnd = grower.constantCount;
  grower.newConstantCount = 0;
  grower.listedScreen.lookUps = 0;
}

export function openDraws(grower: Grower): void {
  const featureCount = grower.plan.featureCount;
  for (let feature = 0; feature < featureCount; feature++) {
    grower.drawOrder[feature] = feature;
    grower.placeInDraw[feature] = feature;
  }
  memory.fill(grower.drawnBits.address, 0, ((featureCount >> 6) + 1) << 3);
}

export function drawTreeFeatures(grower: Grower, seed: u64): void {
  const plan = grower.plan;
  const order = grower.drawOrder;
  startDraws(grower, 0);
  if (plan.featuresPerTree === plan.featureCount) return;
  // The last tree's draw disturbed only its own places, and those that its features came from.
  for (let place = 0; place < plan.featuresPerTree; place++) {
    if (order[place] >= plan.featuresPerTree) order[order[place]] = order[place];
    order[place] = place;
  }
  for (let place = 0; place < plan.featuresPerTree; place++) {
    swapPlaces(order, place, place + toIndex(randomAt(~seed, place), plan.featureCount - place));
    grower.placeInDraw[order[place]] = place;
  }
}

export function endDraws(grower: Grower): void {
  const order = grower.drawOrder;
  for (let place = grower.drawnEnd - 1; place >= grower.constantCount; place--) {
    swapPlaces(order, place, grower.movedFrom[place]);
  }
  for (let index = 0; index < grower.newConstantCount; index++) {
    grower.movedFrom[grower.constantCount] = grower.placeInDraw[grower.newConstants[index]];
    moveConstant(grower, grower.constantCount++);
  }
}

function takeFeature(grower: Grower, other: i32): i32 {
  const place = grower.drawnEnd++;
  const feature = grower.drawOrder[other];
  swapPlaces(grower.drawOrder, place, other);
  grower.movedFrom[place] = other;
  return feature;
}

export function drawFeature(grower: Grower): i32 {
  const undrawn = grower.plan.featuresPerTree - grower.drawnEnd;
  return takeFeature(grower, grower.drawnEnd + toIndex(grower.search.random.next(), undrawn));
}

function markConstant(grower: Grower, feature: i32): void {
  grower.newConstants[grower.newConstantCount++] = feature;
}

function propose(grower: Grower, columns: Records<Column>, feature: i32): Proposal {
  const column = columns[feature];
  let proposal: Proposal;
  if (grower.plan.isMonotonic) grower.search.direction = grower.plan.directions[feature];
  const prospect = column.filledRows !== 0 ? screenListed(grower.listedScreen, grower.search, column) : Prospect.MayWin;
  if (prospect === Prospect.Constant) proposal = Proposal.Constant;
  else if (prospect === Prospect.Loses) {
    // The cut is drawn all the same, so that later draws are those of the dense form.
    if (grower.plan.cutsAtRandom) grower.search.random.next();
    proposal = Proposal.Made;
  } else if (grower.plan.cutsAtRandom) proposal = proposeAtRandom(grower.search, feature, column);
  else if (column.categoryCount === 0) proposal = proposeBestCut(grower.search, feature, column);
  else if (isDefined(TARGETS)) proposal = proposeTargetsSubset(grower.search, feature, column);
  else proposal = proposeSubset(grower.search, feature, column);
  if (proposal === Proposal.Constant) markConstant(grower, feature);
  return proposal;
}

/** Ties go to the first found, so later features cannot win. */
function isPerfect(grower: Grower): bool {
  const search = grower.search;
  return search.floor >= search.ceiling - search.statistics.tolerance;
}

function flipBits(bits: Span<u64>, features: Span<i32>, start: i32, end: i32): void {
  for (let index = start; index < end; index++) bits[features[index] >> 6] ^= (1 as u64) << features[index];
}

/** Has the features that have been drawn, and are not constant, propose in the order of their columns. */
export function proposeDrawnFeatures(grower: Grower, columns: Records<Column>): void {
  const bits = grower.drawnBits;
  flipBits(bits, grower.drawOrder, grower.constantCount, grower.drawnEnd);
  flipBits(bits, grower.newConstants, 0, grower.newConstantCount);
  for (let word = 0, last = grower.plan.featureCount >> 6; word <= last; word++) {
    for (let rest = bits[word]; rest !== 0 && !isPerfect(grower); rest &= rest - 1) {
      propose(grower, columns, (word << 6) + (ctz(rest) as i32));
    }
    bits[word] = 0;
  }
}

function drawWithoutProposing(grower: Grower, columns: Records<Column>): void {
  const plan = grower.plan;
  const statistics = grower.search.statistics;
  const codes = grower.search.current.codes;
  const takesAll = plan.featuresPerSplit >= plan.featuresPerTree - grower.constantCount;
  while (takesAll && grower.drawnEnd < plan.featuresPerTree) takeFeature(grower, grower.drawnEnd);
  while (
    grower.drawnEnd < plan.featuresPerTree &&
    grower.drawnEnd - grower.constantCount - grower.newConstantCount < plan.featuresPerSplit
  ) {
    const feature = drawFeature(grower);
    gatherCodes(columns[feature], statistics.rows, statistics.count, codes);
    if (codes.lowest === codes.highest) markConstant(grower, feature);
  }
}

export function proposeFeatures(grower: Grower, columns: Records<Column>): void {
  const plan = grower.plan;
  if (plan.tiesToEarliestColumn) {
    drawWithoutProposing(grower, columns);
    proposeDrawnFeatures(grower, columns);
    return;
  }
  let wanted = plan.featuresPerSplit;
  while (wanted > 0 && grower.drawnEnd < plan.featuresPerTree && !isPerfect(grower)) {
    wanted -= i32(propose(grower, columns, drawFeature(grower)) === Proposal.Made);
    // Constraints often forbid every cut that was drawn, which would end the tree long before its data does.
    if (plan.isMonotonic && grower.search.floor === NO_GAIN) wanted = max(wanted, 1);
  }
}
