import type { Feature } from '../data/schema.js';
import { columnsOf, sourcesOf } from '../features/columns.js';
import { type Forest, sumsTrees } from './kind.js';
import { requireStatistics } from './tree/statistics.js';
import { listSplitFalls } from './tree/summary.js';
import type { Tree } from './tree/tree.js';

export interface TreeImportance {
  readonly feature: string;
  /** The feature's share of the fall in impurity, or what shuffling it costs. */
  readonly importance: number;
}

export interface Importance extends TreeImportance {
  /** The standard deviation of that over the trees, or over the shuffles. */
  readonly std: number;
}

/** By column, and only of those that a tree uses, since in wide data they are few. */
type Measures = Map<number, number>;

/**
 * Each column's share of one tree's fall in impurity, or null if it lowers none. The columns of a combination share its
 * part equally. `byFeature` has a zero for each feature, and is left as it was.
 */
function sharesOf(
  forest: Forest,
  tree: Tree,
  byFeature = new Float64Array(forest.schema.features.length),
): { shares: Measures | null; total: number } {
  requireStatistics(forest, 'Importance by impurity', 'weights', 'impurities');
  const { features } = tree;
  const falls = listSplitFalls(forest, tree);
  const used: number[] = [];
  let total = 0;
  for (let split = 0; split < falls.length; split++) {
    const feature = features[split];
    if (byFeature[feature] === 0 && falls[split] > 0) used.push(feature);
    byFeature[feature] += falls[split];
  }
  for (const feature of used) total += byFeature[feature];
  const shares: Measures = new Map();
  for (const feature of used) {
    const sources = sourcesOf(forest.schema, feature);
    for (const source of sources)
      shares.set(source, (shares.get(source) ?? 0) + byFeature[feature] / sources.length / total);
    byFeature[feature] = 0;
  }
  return { shares: total > 0 ? shares : null, total };
}

function largestFirst<Item extends TreeImportance>(items: Item[]): readonly Item[] {
  for (const item of items) Object.freeze(item);
  return Object.freeze(items.sort((left, right) => right.importance - left.importance));
}

export function treeImportances(forest: Forest, tree: Tree): readonly TreeImportance[] {
  const { shares } = sharesOf(forest, tree);
  return largestFirst(
    columnsOf(forest.schema).map(({ name }, index) => ({ feature: name, importance: shares?.get(index) ?? 0 })),
  );
}

/** The mean and spread of several measures of every feature. They must be added in a fixed order. */
export class ImportanceTally {
  readonly #features: readonly Feature[];
  /** These three cover only the measures that name the feature. */
  readonly #counts: Float64Array;
  readonly #means: Float64Array;
  readonly #squares: Float64Array;
  count = 0;

  constructor(features: readonly Feature[]) {
    this.#features = features;
    this.#counts = new Float64Array(features.length);
    this.#means = new Float64Array(features.length);
    this.#squares = new Float64Array(features.length);
  }

  /** Null is no measure, and a feature that is left out measures 0. */
  add(measures: Float64Array | Measures | null, weight = 1): void {
    if (!measures) return;
    this.count += weight;
    measures.forEach((measure: number, index: number) => {
      const distance = measure - this.#means[index];
      this.#counts[index] += weight;
      this.#means[index] += distance / (this.#counts[index] / weight);
      this.#squares[index] += weight * distance * (measure - this.#means[index]);
    });
  }

  list(): readonly Importance[] {
    const count = this.count || 1;
    return largestFirst(
      this.#features.map(({ name }, index) => {
        const importance = this.#means[index] * (this.#counts[index] / count);
        const squaresOfZeros = (count - this.#counts[index]) * importance * this.#means[index];
        return {
          feature: name,
          importance,
          std: Math.sqrt(Math.max(0, this.#squares[index] + squaresOfZeros) / count),
        };
      }),
    );
  }
}

/**
 * Over the trees that lower impurity at all. Boosted trees count by their gain, since late ones have little.
 * Several targets count alike, whatever their scales.
 */
export function forestImportances(forest: Forest): readonly Importance[] {
  const tally = new ImportanceTally(columnsOf(forest.schema));
  const { schema, trees } = forest;
  const zeros = new Float64Array(schema.features.length);
  const measures = trees.map((tree) => sharesOf(forest, tree, zeros));
  const gains = schema.targets?.map(() => 0);
  if (gains) for (const [tree, { total }] of measures.entries()) gains[tree % gains.length] += total;
  for (const [tree, { shares, total }] of measures.entries()) {
    tally.add(shares, sumsTrees(forest) ? total / (gains?.[tree % gains.length] ?? 1) : 1);
  }
  return tally.list();
}
