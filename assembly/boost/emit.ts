// Writes a boosted tree out in breadth-first order. Every node stores its value, and as its impurity the gain of the
// splits below it for each unit of weight, so that a split's fall in impurity is its gain.

import { Carver } from '../core/carver';
import { TreeArrays } from '../tree/arrays';
import { emittedBytes, openTreeArrays } from '../tree/output';
import { Booster, Loss } from './booster';
import { rowsOf, Sapling, Twig } from './sapling';

function mostListed(booster: Booster): i32 {
  let most = 0;
  for (let index = 0; index < booster.featureCount; index++) {
    if (booster.features[index].isCategorical) most = max(most, booster.features[index].binCount);
  }
  return most * booster.maximumLeaves;
}

export function planTreeBytes(booster: Booster): usize {
  booster.mostListed = mostListed(booster);
  booster.treeBytes =
    ((emittedBytes(booster.maximumLeaves, booster.maximumLeaves, booster.mostListed) as usize) + 63) & ~63;
  return booster.treeBytes;
}

/** Turns the booster's units of gain into those of the loss. */
export function gainUnitOf(booster: Booster): f64 {
  if (booster.loss === Loss.Poisson) return booster.targetUnit;
  return booster.loss < Loss.Quantile ? booster.targetUnit * booster.targetUnit : 1;
}

function emitSplit(booster: Booster, twig: Twig, tree: TreeArrays): void {
  const feature = booster.features[twig.feature];
  tree.features.push(twig.feature);
  tree.missingChildren.push(twig.missingChild);
  if (!feature.isCategorical) {
    tree.thresholds.push(feature.edges[twig.cut]);
    return;
  }
  const first = tree.categories.length;
  for (let bin = 1; bin < feature.binCount; bin++) {
    if (twig.lists(bin)) tree.categories.push(feature.edges[bin] as u32);
  }
  tree.categoryCounts.push(tree.categories.length - first);
}

/** The record of its arrays starts 64 bytes into `output`. */
export function emitSapling(sapling: Sapling, output: usize): void {
  const booster = sapling.booster;
  const leaves = booster.maximumLeaves;
  const tree = openTreeArrays(output, leaves * 2, leaves, leaves, booster.mostListed, 0);
  const queue = changetype<Carver>(output).span<Twig>(leaves * 2);
  queue[0] = sapling.twigs[0];
  for (let head = 0, tail = 1; head < tail; head++) {
    const twig = queue[head];
    tree.values.push(twig.value);
    tree.impurities.push(twig.gain > 0 ? (twig.gain / twig.weight) * gainUnitOf(booster) : 0);
    tree.childCounts.push(twig.firstChild === 0 ? 0 : 2);
    if (twig.firstChild === 0) {
      // A round may draw no row at all.
      tree.samples.push(max(1, rowsOf(twig.sums)));
      tree.weights.push(max(twig.weight * booster.weightUnit, f64.MIN_VALUE));
      continue;
    }
    emitSplit(booster, twig, tree);
    queue[tail++] = sapling.twigs[twig.firstChild];
    queue[tail++] = sapling.twigs[twig.firstChild + 1];
  }
}
