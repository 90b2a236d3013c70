// Lays out the empty arrays that every kind of grower writes its tree into.

import { Carver, openCarver } from '../core/carver';
import { List, TreeArrays } from './arrays';

export function emittedBytes(leaves: f64, leafWeights: f64, categories: f64): f64 {
  return 8192 + leaves * 96 + leafWeights * 12 + categories * 4;
}

function reserve<Element>(list: List<Element>, carver: Carver, length: i32): void {
  list.items = carver.span<Element>(length);
  list.length = 0;
}

/** The carver at the start of `output` can go on to cut more. */
export function openTreeArrays(
  output: usize,
  nodes: i32,
  leaves: i32,
  leafWeights: i32,
  categories: i32,
  grafts: i32,
): TreeArrays {
  const carver = openCarver(output);
  const tree = changetype<TreeArrays>(carver.bytes(128));
  reserve<i32>(tree.childCounts, carver, nodes);
  reserve<i32>(tree.features, carver, leaves);
  reserve<i32>(tree.missingChildren, carver, leaves);
  reserve<f64>(tree.thresholds, carver, leaves);
  reserve<i32>(tree.categoryCounts, carver, leaves);
  reserve<u32>(tree.categories, carver, categories);
  reserve<f64>(tree.samples, carver, leaves);
  reserve<i32>(tree.classCounts, carver, leaves);
  reserve<i32>(tree.classes, carver, leafWeights);
  reserve<f64>(tree.weights, carver, leafWeights);
  reserve<f64>(tree.values, carver, nodes);
  reserve<f64>(tree.impurities, carver, nodes);
  reserve<i32>(tree.grafts, carver, grafts);
  return tree;
}
