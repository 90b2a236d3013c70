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
import { proposeAtRandom } from '../split/random-cut';
import { Proposal } from '../split/search';
import { proposeSubset } from '../split/subset';
import { Grower } from './grower';

const enum Finding {
  None,
  Drawn,
  Constant,
}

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

/** Puts the order back as the node's parent left it, with this many constants. -1 starts afresh. */
export function startDraws(grower: Grower, constantCount: i32): void {
  if (constantCount < 0) {
    grower.constantCount = 0;
    for (let place = 0; place < grower.plan.featureCount; place++) {
      grower.drawOrder[place] = grower.treeOrder[place];
      grower.placeInDraw[grower.treeOrder[place]] = place;
      grower.findings[place] = Finding.None as u8;
    }
  }
  while (grower.constantCount > max(constantCount, 0)) moveConstant(grower, --grower.constantCount);
  grower.drawnEnd = grower.constantCount;
  grower.newConstantCount = 0;
}

export function endDraws(grower: Grower): void {
  const order = grower.drawOrder;
  for (let place = grower.drawnEnd - 1; place >= grower.constantCount; place--) {
    grower.findings[order[place]] = Finding.None as u8;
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
  grower.findings[feature] = Finding.Drawn as u8;
  return feature;
}

function drawFeature(grower: Grower): i32 {
  const undrawn = grower.plan.featuresPerTree - grower.drawnEnd;
  return takeFeature(grower, grower.drawnEnd + toIndex(grower.search.random.next(), undrawn));
}

function markConstant(grower: Grower, feature: i32): void {
  grower.findings[feature] = Finding.Constant as u8;
  grower.newConstants[grower.newConstantCount++] = feature;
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
    if (grower.findings[feature] === Finding.Drawn) propose(grower, columns, feature);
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
  }
}
