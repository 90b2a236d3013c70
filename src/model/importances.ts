import type { Feature } from '../data/schema.js';
import type { Forest } from './packed-forest.js';
import { isBoosted } from './rounds.js';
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

/** Each feature's part of one tree's fall in impurity. */
function fallsOf(forest: Forest, tree: Tree): Float64Array {
  const nodeFalls = listFalls(tree, summarizeTree(forest, tree));
  const falls = new Float64Array(forest.schema.features.length);

  for (let node = 0, split = 0; node < nodeFalls.length; node++) {
    if (tree.childCounts[node] > 0) falls[tree.features[split++]] += nodeFalls[node];
  }
  return falls;
}

const sumOf = (numbers: Float64Array): number => numbers.reduce((sum, number) => sum + number, 0);

/** Null if the tree lowers no impurity. */
function sharesOf(forest: Forest, tree: Tree): Float64Array | null {
  const falls = fallsOf(forest, tree);
  const total = sumOf(falls);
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

/** Over the trees that lower impurity at all. Boosted trees count by their gain, since late ones have little. */
export function forestImportances(forest: Forest): readonly Importance[] {
  const tally = new ImportanceTally(forest.schema.features);
  for (const tree of forest.trees) tally.add(isBoosted(forest) ? fallsOf(forest, tree) : sharesOf(forest, tree));
  if (!isBoosted(forest)) return tally.list();
  const total = tally.list().reduce((sum, { importance }) => sum + importance, 0) || 1;
  return largestFirst(
    tally.list().map((item) => ({ ...item, importance: item.importance / total, std: item.std / total })),
  );
}
