// A third of the splits of a full regression tree part just two rows. Any feature that differs does that perfectly, so
// the first one drawn wins, and no statistics are needed.

import { Column, MISSING_CODE } from '../columns/column';
import { toFraction } from '../core/random';
import { tagKey } from '../core/sort';
import { interpolate } from '../split/random-cut';
import { drawFeature, endDraws, startDraws } from './feature-draw';
import { Bud, Grower, Node } from './grower';

/** What became of a feature. */
const enum Parting {
  Same,
  FirstLeft,
  SecondLeft,
  /** It is left to the full search. */
  Unusual,
}

function partAtRandom(grower: Grower, node: Node, first: f64, second: f64): Parting {
  if (first === second) return Parting.Same;
  if (isNaN<f64>(first) || isNaN<f64>(second)) return Parting.Unusual;
  node.threshold = interpolate(min(first, second), max(first, second), toFraction(grower.search.random.next()));
  return Parting.FirstLeft + i32(first > second);
}

function part(grower: Grower, node: Node, column: Column, firstRow: i32, secondRow: i32): Parting {
  if (grower.plan.cutsAtRandom && column.categoryCount === 0) {
    return partAtRandom(grower, node, column.valueOfRow(firstRow), column.valueOfRow(secondRow));
  }
  const first = column.codeOfRow(firstRow);
  const second = column.codeOfRow(secondRow);
  if (first === second) return Parting.Same;
  const lower = min(first, second);
  if (lower === MISSING_CODE) return Parting.Unusual;
  if (column.categoryCount > 0) {
    node.runStart = grower.categoryCount;
    node.runLength = 1;
    grower.categories[grower.categoryCount++] = lower;
  } else {
    node.holdsCodes = 1;
    node.threshold = reinterpret<f64>(tagKey(max(first, second), lower));
  }
  return Parting.FirstLeft + i32(first > second);
}

/** Does what `growNode` would for a bud of two rows, or returns false and leaves it to that. */
export function tryToSplitPair(grower: Grower, bud: Bud): bool {
  const block = grower.blocks[bud.block];
  const node = grower.nodes[bud.node];
  const rows = grower.rows.from(bud.start);
  const firstRow = rows[0];
  const secondRow = rows[1];
  if (bud.depth >= grower.plan.maximumDepth || block.samples[firstRow].target === block.samples[secondRow].target) {
    return false;
  }
  node.runLength = 0;
  node.holdsCodes = 0;
  node.missingChild = 1;
  grower.search.random.state = bud.seed;
  let parting = Parting.Same;
  startDraws(grower, bud.constantCount);
  while (parting === Parting.Same && grower.drawnEnd < grower.plan.featuresPerTree) {
    node.feature = drawFeature(grower);
    parting = part(grower, node, block.columns[node.feature], firstRow, secondRow);
  }
  endDraws(grower);
  if (parting === Parting.Same || parting === Parting.Unusual) return false;
  rows[parting - Parting.FirstLeft] = firstRow;
  rows[Parting.SecondLeft - parting] = secondRow;
  bud.leftCount = 1;
  return true;
}
