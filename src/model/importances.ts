import type { Forest } from './packed-forest.js';
import { summarizeTree } from './summary.js';
import type { Tree } from './tree.js';

export interface TreeImportance {
  readonly feature: string;
  /** The feature's share of the fall in impurity. */
  readonly importance: number;
}

export interface Importance extends TreeImportance {
  /** The standard deviation of that share over the trees. */
  readonly std: number;
}

/** Each feature's share of one tree's fall in impurity, or null if it has none. */
function sharesOf(forest: Forest, tree: Tree): Float64Array | null {
  const { weights, impurities } = summarizeTree(forest, tree);
  const falls = new Float64Array(forest.schema.features.length);
  const cost = (node: number): number => (weights[node] / weights[0]) * impurities[node];
  let total = 0;
  for (let node = 0, split = 0; node < tree.childCounts.length; node++) {
    if (tree.childCounts[node] === 0) continue;
    const fall = cost(node) - cost(split * 2 + 1) - cost(split * 2 + 2);
    // A split with no gain must not earn a share through rounding.
    const counted = fall > cost(node) * 1e-14 ? fall : 0;
    falls[tree.features[split++]] += counted;
    total += counted;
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

/** The mean and spread over the trees that lower impurity at all. */
export function forestImportances(forest: Forest): readonly Importance[] {
  const { features } = forest.schema;
  const means = new Float64Array(features.length);
  const squares = new Float64Array(features.length);
  let count = 0;
  for (const tree of forest.trees) {
    const shares = sharesOf(forest, tree);
    if (!shares) continue;
    count++;
    shares.forEach((share, index) => {
      const distance = share - means[index];
      means[index] += distance / count;
      squares[index] += distance * (share - means[index]);
    });
  }
  return largestFirst(
    features.map(({ name }, index) => ({
      feature: name,
      importance: means[index],
      std: Math.sqrt(squares[index] / Math.max(1, count)),
    })),
  );
}
