// The kernels' random draws again, so that a test knows which rows a tree saw and how a feature was shuffled.

import { treeSeed } from '../../src/core/seeds.js';
import { range } from './impurity';

/** SplitMix64, as a whole number below `count`. */
function drawIndex(seed, place, count) {
  const wrap = (bits) => BigInt.asUintN(64, bits);
  let bits = wrap(seed + BigInt(place + 1) * 0x9e3779b97f4a7c15n);
  bits = wrap((bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
  bits = wrap((bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
  return Number((((bits ^ (bits >> 31n)) >> 32n) * BigInt(count)) >> 32n);
}

export function shuffle(items, seed, index) {
  const stream = treeSeed(seed, index);
  const shuffled = [...items];
  for (const place of range(items.length)) {
    const other = drawIndex(stream, -3 - place, place + 1);
    [shuffled[place], shuffled[other]] = [shuffled[other], shuffled[place]];
  }
  return shuffled;
}

/** How often a tree without weights drew each row. Classes and medians are drawn from rows in order of target. */
export function countDraws({ options, task }, targets, tree) {
  const rows = range(targets.length);
  if (task === 'classification' || options.criterion === 'absolute-error')
    rows.sort((left, right) => targets[left] - targets[right]);
  const stream = treeSeed(options.seed, tree);
  const counts = new Map(rows.map((row) => [row, 0]));
  for (const draw of range(rows.length)) {
    const row = rows[drawIndex(stream, draw, rows.length)];
    counts.set(row, counts.get(row) + 1);
  }
  return counts;
}

/** In the order in which the rows are drawn from. */
export function listOutOfBag(model, targets, tree) {
  return [...countDraws(model, targets, tree)].filter(([, count]) => count === 0).map(([row]) => row);
}
