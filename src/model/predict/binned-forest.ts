// Lays boosted trees out for assembly/predict/binned.ts, which describes the records.

import type { Region } from '../../kernel/arena.js';
import type { Pointer } from '../../kernel/exports.js';
import type { Forest } from '../state.js';
import type { Tree } from '../tree/tree.js';
import { runningTotals } from '../tree/tree-index.js';

const MOST_EDGES = 255;
/** Every split is applied to every row, so walking a larger tree is quicker. */
const MOST_SPLITS = 127;
const SIGN = 0x80;

/** Calls back with each split's thresholds or codes: one threshold, or the categories that it lists. */
function forSplits(
  { schema }: Forest,
  tree: Tree,
  visit: (split: number, tests: ArrayLike<number> & Iterable<number>) => void,
): void {
  for (let split = 0, numeric = 0, code = 0; split < tree.features.length; split++) {
    if (!schema.features[tree.features[split]].categories) visit(split, [tree.thresholds[numeric++]]);
    else {
      const start = code;
      code += tree.categoryCounts[split - numeric];
      visit(split, tree.categories.subarray(start, code));
    }
  }
}

/** For each feature that is used: its place among those, and the bin of each of its thresholds or codes. */
function listBins(forest: Forest): Map<number, { place: number; bins: Map<number, number> }> {
  const tested = new Map<number, Set<number>>();
  for (const tree of forest.trees) {
    forSplits(forest, tree, (split, tests) => {
      const feature = tree.features[split];
      if (!tested.has(feature))
        tested.set(feature, new Set(forest.schema.features[feature].categories ? [] : [Infinity]));
      for (const test of tests) tested.get(feature)?.add(test);
    });
  }
  const number = (edges: Set<number>) =>
    new Map(Array.from(Float64Array.from(edges).sort(), (edge, index) => [edge, index + 1]));
  return new Map(Array.from(tested, ([feature, edges], place) => [feature, { place, bins: number(edges) }]));
}

/** At most: a split has its record, an edge, a leaf's value and perhaps a mask, and each listed category an edge. */
export function binnedBytes({ features, categoryCounts, categories }: Tree): number {
  return 12 + features.length * 28 + categoryCounts.length * 32 + categories.length * 8;
}

/** Gives 0 if the trees do not suit this form. */
export function binForest(region: Region, forest: Forest): Pointer {
  const { schema, trees } = forest;
  if (trees.some(({ features }) => features.length > MOST_SPLITS)) return 0;
  const used = listBins(forest);
  if ([...used.values()].some(({ bins }) => bins.size > MOST_EDGES)) return 0;

  const splits: number[] = [];
  const values: number[] = [];
  const masks: number[] = [];
  for (const tree of trees) {
    const first = values.length;
    const leaves = [0];
    const splitLeaves: number[] = [];
    values.push(0);
    tree.childCounts.forEach((childCount, node) => {
      if (childCount === 0) values[first + leaves[node]] = tree.values[node];
      else leaves.push(leaves[node], splitLeaves.push(leaves[node]));
      if (childCount > 0) values.push(0);
    });
    forSplits(forest, tree, (split, tests) => {
      const { place, bins } = used.get(tree.features[split]) as { place: number; bins: Map<number, number> };
      const missingChild = tree.missingChildren[split];
      const sides = (splitLeaves[split] << 8) | ((split + 1) << 16);
      if (!schema.features[tree.features[split]].categories) {
        splits.push(place * 2 + missingChild, 0, sides | (((bins.get(tests[0]) as number) - missingChild) ^ SIGN));
        return;
      }
      const mask = masks.length;
      for (let word = 0; word < 8; word++) masks.push(-missingChild);
      for (const code of tests) masks[mask + ((bins.get(code) as number) >> 5)] ^= 1 << (bins.get(code) as number);
      splits.push(place * 2, masks.length, sides | 0xff);
    });
  }

  const binnings = [...used].flatMap(([feature, { bins }]) => {
    const isCategorical = Number(schema.features[feature].categories !== null);
    return [feature, isCategorical, region.copyIn(Float64Array.from(bins.keys())), bins.size];
  });
  const words = (list: number[]): Pointer => region.copyIn(new Uint32Array(list));
  const firstSplits = region.copyIn(runningTotals(trees.length, (tree) => trees[tree].features.length));
  return words([
    words(binnings),
    used.size,
    words(splits),
    words(masks),
    firstSplits,
    region.copyIn(new Float64Array(values)),
  ]);
}
