import { fitSync } from 'treefit';
import { range } from '../oracles/impurity';
import { continuous, makeProblem, optionsFor, text, toRecords, whole, withMissing } from '../oracles/problems';

export const fitTree = (data, target, options) => fitSync(data, { target, algorithm: 'cart', ...options });

const tenths = (random) => Math.floor(random() * 30) / 10 - 1;
const KINDS = [withMissing(tenths, 0.15), withMissing(text(7), 0.1), continuous, text(3), withMissing(whole(1), 0.5)];

/** A model of one tree on numbers, categories and missing values, with its training records and as many others. */
export function fitMixed(options, seed) {
  const problem = makeProblem({ rows: 150, kinds: KINDS, classes: 3, weights: 'fractional', ...options, seed });
  const isClassic = ['id3', 'c4.5'].includes(options.algorithm);
  const isForest = ['random-forest', 'extra-trees'].includes(options.algorithm);
  const model = fitSync(
    problem.columns,
    optionsFor(problem, {
      ...options,
      ...(isForest && { nEstimators: 1 }),
      ...(isClassic && { criterion: undefined }),
      seed,
    }),
  );
  const others = makeProblem({
    rows: 150,
    kinds: KINDS.with(1, text(9)).with(2, withMissing(continuous, 0.2)),
    seed: -seed - 1,
  });
  return { model, records: [...toRecords(problem.columns), ...toRecords(others.columns)] };
}

/** C4.5 splits on `size` and then on `colour`, where no small thing is red. */
export function fitWithEmptyLeaf(algorithm = 'c4.5') {
  const groups = [
    [1, 'blue', 'a', 6],
    [1, 'green', 'b', 4],
    [9, 'blue', 'c', 6],
    [9, 'green', 'c', 4],
    [9, 'red', 'c', 2],
  ];
  const records = groups.flatMap(([size, colour, y, count]) => range(count).map(() => ({ size, colour, y })));
  return fitSync(records, { target: 'y', algorithm });
}
