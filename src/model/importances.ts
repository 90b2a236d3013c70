import type { Feature } from '../data/schema.js';
import type { Forest } from './packed-forest.js';
import { listFalls, summarizeTree } from './summary.js';
import type { Tree } from './tree.js';

export interface TreeImportance {
  readonly feature: string;
  /** The feature's share of the fall in impurity, or what shuffling it costs. */
  readonly importance: number;
}

export interface Importance extends TreeImportance {
  /** The standard deviation of that over the trees, or over the shuffles. */
  readonly std: number;
}

/** Each feature's share of one tree's fall in impurity, or null if it has none. */
function sharesOf(forest: Forest, tree: Tree): Float64Array | null {
  const nodeFalls = listFalls(tree, summarizeTree(forest, tree));
  const falls = new Float64Array(forest.schema.features.length);
  let total = 0;
  for (let node = 0, split = 0; node < nodeFalls.length; node++) {
    if (tree.childCounts[node] > 0) falls[tree.features[split++]] += nodeFalls[node];
    total += nodeFalls[node];
  }
  return total > 0 ? falls.map((fall) => fall / total) : null;
}

function largestFirst<Item extends TreeImportance>(items: Item[]): readonly Item[] {
  for (const item of items) Object.freeze(item);
  return Object.freeze(items.sort((left, right) => right.importance - left.importance));
}

export function treeImportances(forest: Forest, tree: Tree): readonly TreeImportance[] {
  const shares = sharesOf(forest, tree);
  return largestFirst(
    forest.schema.features.map(({ name }, index) => ({ feature: name, importance: shares?.[index] ?? 0 })),
  );
}

/** The mean and spread of several measures of every feature. They must be added in a fixed order. */
export class ImportanceTally {
  readonly #features: readonly Feature[];
  readonly #means: Float64Array;
  readonly #squares: Float64Array;
  count = 0;

  constructor(features: readonly Feature[]) {
    this.#features = features;
    this.#means = new Float64Array(features.length);
    this.#squares = new Float64Array(features.length);
  }

  /** Null is no measure. */
  add(measures: Float64Array | null): void {
    if (!measures) return;
    this.count++;
    for (let index = 0; index < measures.length; index++) {
      const distance = measures[index] - this.#means[index];
      this.#means[index] += distance / this.count;
      this.#squares[index] += distance * (measures[index] - this.#means[index]);
    }
  }

  list(): readonly Importance[] {
    return largestFirst(
      this.#features.map(({ name }, index) => ({
        feature: name,
        importance: this.#means[index],
        std: Math.sqrt(this.#squares[index] / Math.max(1, this.count)),
      })),
    );
  }
}

/** Over the trees that lower impurity at all. */
export function forestImportances(forest: Forest): readonly Importance[] {
  const tally = new ImportanceTally(forest.schema.features);
  for (const tree of forest.trees) tally.add(sharesOf(forest, tree));
  return tally.list();
}
