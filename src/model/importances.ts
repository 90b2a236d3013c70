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

/** By feature, and only of those that a tree uses, since in wide data they are few. */
type Measures = Map<number, number>;

/** Each feature's part of one tree's fall in impurity. */
function fallsOf(forest: Forest, tree: Tree): Measures {
  const nodeFalls = listFalls(tree, summarizeTree(forest, tree));
  const falls: Measures = new Map();
  for (let node = 0, split = 0; node < nodeFalls.length; node++) {
    if (tree.childCounts[node] === 0) continue;
    const feature = tree.features[split++];
    falls.set(feature, (falls.get(feature) ?? 0) + nodeFalls[node]);
  }
  return falls;
}

/** Null if the tree lowers no impurity. */
function sharesOf(forest: Forest, tree: Tree): Measures | null {
  const falls = [...fallsOf(forest, tree)];
  const total = falls.reduce((sum, [, fall]) => sum + fall, 0);
  return total > 0 ? new Map(falls.map(([feature, fall]) => [feature, fall / total])) : null;
}

function largestFirst<Item extends TreeImportance>(items: Item[]): readonly Item[] {
  for (const item of items) Object.freeze(item);
  return Object.freeze(items.sort((left, right) => right.importance - left.importance));
}

export function treeImportances(forest: Forest, tree: Tree): readonly TreeImportance[] {
  const shares = sharesOf(forest, tree);
  return largestFirst(
    forest.schema.features.map(({ name }, index) => ({ feature: name, importance: shares?.get(index) ?? 0 })),
  );
}

/** The mean and spread of several measures of every feature. They must be added in a fixed order. */
export class ImportanceTally {
  readonly #features: readonly Feature[];
  /** These three cover only the measures that name the feature. */
  readonly #counts: Uint32Array;
  readonly #means: Float64Array;
  readonly #squares: Float64Array;
  count = 0;

  constructor(features: readonly Feature[]) {
    this.#features = features;
    this.#counts = new Uint32Array(features.length);
    this.#means = new Float64Array(features.length);
    this.#squares = new Float64Array(features.length);
  }

  /** Null is no measure, and a feature that is left out measures 0. */
  add(measures: Float64Array | Measures | null): void {
    if (!measures) return;
    this.count++;
    measures.forEach((measure: number, index: number) => {
      const distance = measure - this.#means[index];
      this.#means[index] += distance / ++this.#counts[index];
      this.#squares[index] += distance * (measure - this.#means[index]);
    });
  }

  list(): readonly Importance[] {
    const count = Math.max(1, this.count);
    return largestFirst(
      this.#features.map(({ name }, index) => {
        const importance = this.#means[index] * (this.#counts[index] / count);
        const squaresOfZeros = (count - this.#counts[index]) * importance * this.#means[index];
        return { feature: name, importance, std: Math.sqrt((this.#squares[index] + squaresOfZeros) / count) };
      }),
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
