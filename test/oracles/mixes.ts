import seedrandom from 'seedrandom';
import { range } from './impurity';
import { CRITERIA, constant, continuous, makeProblem, mostlyZero, text, whole, withMissing } from './problems';

// Seeded mixtures of columns, weights and options.

export function createPicker(seed) {
  const random = seedrandom(`mix ${seed}`);
  return (choices) => choices[Math.floor(random() * choices.length)];
}

const rareText = (random) => `v${Math.floor(random() ** 4 * 12)}`;
const KINDS = [continuous, whole(3), whole(20), mostlyZero, text(2), text(4), rareText];

/** `features` keeps columns that would be left out of so few rows. */
export function mixProblem(pick, shape) {
  const kinds = range(pick([2, 3, 5])).map((place) =>
    withMissing(pick(place > 2 ? [constant, ...KINDS] : KINDS), pick([0, 0, 0.1, 0.4])),
  );
  const weights = pick(['none', 'none', 'whole', 'fractional']);
  const problem = makeProblem({ kinds, weights, classes: pick([2, 2, 3, 5]), seed: pick(range(1000)), ...shape });
  return { ...problem, features: Object.keys(problem.columns) };
}

/** For each option, one of its values or none. */
export const pickOptions = (pick, choices) =>
  Object.fromEntries(
    Object.entries(choices).flatMap(([name, values]) => (pick([true, false]) ? [[name, pick(values)]] : [])),
  );

const OWN_CRITERIA = { id3: ['entropy', 'gini', 'error', 'gain-ratio'], 'c4.5': ['gain-ratio'] };
export const SINGLE_TREES = ['cart', 'id3', 'c4.5'];
export const EVERY_ALGORITHM = [...SINGLE_TREES, 'random-forest', 'extra-trees'];

/** Columns that include the target `y` and the weights `w`, and the options that fit them. */
export function mixFit(pick, algorithm, shape) {
  const criterion = shape.criterion ?? pick(OWN_CRITERIA[algorithm] ?? CRITERIA);
  const problem = mixProblem(pick, { ...shape, criterion: criterion === 'gain-ratio' ? 'entropy' : criterion });
  const task = problem.classCount > 0 ? 'classification' : 'regression';
  const options = { target: 'y', sampleWeight: 'w', features: problem.features, task, algorithm, criterion };
  return {
    data: { ...problem.columns, y: problem.targets, w: problem.weights },
    options: SINGLE_TREES.includes(algorithm) ? options : { ...options, nEstimators: 3 },
  };
}
