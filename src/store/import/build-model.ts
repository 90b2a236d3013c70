// Turns another library's model into a model's state, which then passes the checks of any loaded file.

import { range } from 'd3-array';
import { MODEL_LIMITS } from '../../core/model-limits.js';
import { refuseOption } from '../../core/options/check.js';
import type { Label } from '../../core/settings.js';
import { listNames } from '../../data/names.js';
import { sortLabels } from '../../data/target.js';
import { FORMAT_VERSION, writeHeader } from '../../model/format/header.js';
import { validateModel } from '../../model/format/validate.js';
import type { ModelState } from '../../model/state.js';
import { dropPlaceholders } from '../../model/tree/statistics.js';
import type { Tree } from '../../model/tree/tree.js';
import { type BuiltFeature, buildFeatures } from './build-features.js';
import { buildAveragedTree, buildShape, buildSummedTree, buildVotingTree, type Spend } from './build-tree.js';
import { checkCount, refuseDamaged, refuseOutputs } from './fields.js';
import type { ImportOptions } from './options.js';
import type { SourceModel } from './source.js';

/** Bounds an import's work: each node is a step, and so is each category that a split sorts. */
const MOST_STEPS = 500_000_000;

/** Where one of the library's outputs goes among the model's scores. */
interface Placing {
  readonly score: number;
  readonly sign: number;
}

function chooseClasses({ classes }: SourceModel, { classes: given }: ImportOptions): readonly Label[] | null {
  if (given && !classes) refuseOption('`classes` was given, but this model predicts numbers.');
  if (given && given.length !== classes?.length) {
    refuseOption(`\`classes\` has ${given.length} labels, but the model has ${classes?.length} classes.`);
  }
  return given ?? classes;
}

/** `ranks` has the place of each of the library's classes among the sorted ones. */
function placeOutputs({ combine, link, baseScores: { length } }: SourceModel, ranks: number[] | undefined): Placing[] {
  if (length > 1 && (!ranks || link === 'logit')) refuseOutputs(length);
  if (!ranks) return [{ score: 0, sign: 1 }];
  if (ranks.length !== (link === 'logit' ? 2 : length)) refuseDamaged('its classes do not fit its outputs');
  if (combine === 'mean' || ranks.length > 2) return ranks.map((score) => ({ score, sign: 1 }));
  // Two summed classes have one score: the later class's own, less that of the earlier.
  return ranks.slice(-length).map((rank) => ({ score: 0, sign: rank === 1 ? 1 : -1 }));
}

function buildTrees(source: SourceModel, features: readonly BuiltFeature[], placings: readonly Placing[]): Tree[] {
  let spent = 0;
  const spend: Spend = (steps) => {
    spent = checkCount(spent + steps, 'nodes and categories in its splits', MOST_STEPS);
  };
  const placingOf = (output: number): Placing => placings[output] ?? refuseDamaged(`it has no output ${output}`);
  if (source.combine === 'mean') {
    return source.trees.map((tree) => {
      const [shape, labels] = [buildShape(tree, features, spend), tree.outputs.map((each) => placingOf(each).score)];
      return source.classes ? buildVotingTree(shape, labels) : buildAveragedTree(shape);
    });
  }
  // Trees take turns at the scores, so a tree of vector leaves becomes one tree for each, and gaps are filled.
  const byScore = range(countScores(placings)).map((): Tree[] => []);
  checkCount(
    source.trees.reduce((sum, { outputs }) => sum + outputs.length, 0),
    'trees',
    MODEL_LIMITS.trees,
  );
  for (const tree of source.trees) {
    const shape = buildShape(tree, features, spend);
    tree.outputs.forEach((output, place) => {
      const { score, sign } = placingOf(output);
      spend(shape.weights.length);
      byScore[score].push(buildSummedTree(shape, ({ values }) => sign * values[place]));
    });
  }
  const rounds = byScore.reduce((most, { length }) => Math.max(most, length), 1);
  checkCount(rounds * byScore.length, 'trees', MODEL_LIMITS.trees);
  const blank = buildSummedTree(buildShape({ outputs: [], nodes: [{ values: [] }] }, features, spend), () => 0);
  return range(rounds).flatMap((round) => byScore.map((trees) => trees[round] ?? blank));
}

const countScores = (placings: readonly Placing[]): number =>
  placings.reduce((most, { score }) => Math.max(most, score + 1), 1);

export function buildModel(source: SourceModel, options: ImportOptions): ModelState {
  const built = buildFeatures(source, options);
  const features = built.map(({ feature }) => feature);
  const labels = chooseClasses(source, options);
  const classes = labels && sortLabels(labels);
  const rankOf = new Map(classes?.map((label, rank) => [label, rank]));
  const ranks = labels?.map((label) => rankOf.get(label) as number);
  const placings = placeOutputs(source, ranks);
  const { combine, statistics, threshold } = source;
  const isPair = ranks?.length === 2;
  if (isPair && source.link === 'one-vs-rest') refuseOutputs(2);

  const baseScores = new Array<number>(countScores(placings)).fill(0);
  for (const [output, { score, sign }] of placings.entries()) baseScores[score] += sign * source.baseScores[output];
  const coded = features.filter(({ isCoded }) => isCoded).map(({ name }) => name);
  const codeNote = `The file does not name the categories of ${listNames(coded)}, so rows must hold their codes. \`categories\` names them.`;
  const state: ModelState = {
    schema: {
      features,
      target: options.target ?? null,
      classes,
      ...(isPair && { positive: ranks[1] }),
      matrixNames: null,
    },
    // A name in the place of a code must not pass for a missing value.
    unknownCategory: options.unknownCategory ?? (coded.length > 0 ? 'error' : 'missing'),
    output: {
      task: classes ? 'classification' : 'regression',
      count: baseScores.length,
      combine,
      link: isPair && combine === 'sum' ? 'logit' : source.link,
      baseScores: combine === 'sum' ? baseScores : [],
      threshold,
    },
    treeForm: {
      branching: 'binary',
      impurity: combine === 'sum' ? 'gain' : classes ? 'gini' : 'squared-error',
      statistics,
    },
    trees: buildTrees(source, built, placings),
    notes: coded.length > 0 ? [...source.notes, codeNote] : source.notes,
    oob: null,
    origin: null,
  };
  return validateModel(writeHeader(state), FORMAT_VERSION, {
    readTree: (position) => dropPlaceholders(state, state.trees[position]),
    readKeptArray: () => new Uint8Array(),
    readTable: () => new Uint8Array(),
  });
}
