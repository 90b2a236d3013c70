import { bisectLeft, minIndex } from 'd3-array';
import { LIMITS } from '../core/limits.js';
import { isObject, wholeNumber } from '../core/options/rules.js';
import type { OptionTable } from '../core/options/table.js';
import { checkEach, refuseOption, type WithTargets } from '../core/options.js';
import type { Label } from '../core/settings.js';
import type { Data } from '../data/input.js';
import type { Fitted, Known } from '../learn/fit.js';
import { trainRanked } from '../learn/train-ranked.js';
import type { Model } from '../model/model.js';
import { executeInContext } from '../parallel/context.js';
import { CROSS_VALIDATE_OPTIONS, type CrossValidateOptions, compare, type FoldScores } from './compare.js';
import { type Choice, drawChoices, type Grid, listChoices, type RandomGrid } from './grid.js';

export interface GridSearchOptions extends CrossValidateOptions {
  /** The values to try of each option. Several grids are searched one after another. */
  readonly grid: Grid | readonly Grid[];
}

export interface RandomSearchOptions extends CrossValidateOptions {
  /** The values, or the interval, to draw each option from. */
  readonly grid: RandomGrid | readonly RandomGrid[];
  /** How many candidates to draw. Default: 10. */
  readonly iterations?: number;
}

const GRID_SEARCH_OPTIONS: OptionTable = {
  grid: {
    rule: {
      allowed: 'an object such as { maxDepth: [4, 8, null] }, or an array of them',
      accepts: (value) => [value].flat().length > 0 && [value].flat().every(isObject),
    },
    help: 'The values to try of each option.',
  },
  ...CROSS_VALIDATE_OPTIONS,
};

export const RANDOM_SEARCH_OPTIONS: OptionTable = {
  iterations: {
    rule: wholeNumber(1, LIMITS.candidates),
    argument: 'number',
    help: 'Try this many candidates, drawn at random from the grid.',
  },
  ...GRID_SEARCH_OPTIONS,
};

export interface SearchResult extends FoldScores {
  readonly options: Choice;
  /** 1 for the best. Equal means share a rank. */
  readonly rank: number;
}

export interface Search<M = Model> {
  /** The grid's values for the best candidate, or for the first of those that tie. */
  readonly bestOptions: Choice;
  /** That candidate's mean score over the folds. As the best of many, it is a little optimistic. */
  readonly bestScore: number;
  /** The metric's name. */
  readonly scoring: string;
  /** The class that the scores are of, in every fold. Null if the metric is of no single class. */
  readonly positive: Label | null;
  /** In the order of the grid. */
  readonly results: SearchResult[];
  /** The best candidate, trained on all rows. */
  readonly model: M;
}

function search(input: Data, options: CrossValidateOptions, choices: readonly Choice[]): Promise<Search> {
  return executeInContext(options, function* (context) {
    const { source, recipes, scorer, results } = yield* compare(context, input, options, choices, true);
    const losses = results.map(({ mean }) => (scorer.higherIsBetter ? -mean : mean));
    const ascending = losses.toSorted((left, right) => left - right);
    const best = minIndex(losses);
    // The phase 'cross-validate' has ended, and `ccpAlpha: 'cv'` would start it again.
    const report: typeof context.report = (progress) => progress.phase !== 'cross-validate' && context.report(progress);
    return {
      bestOptions: choices[best],
      bestScore: results[best].mean,
      scoring: scorer.name,
      positive: scorer.positive,
      results: results.map((result, index) => ({
        options: choices[index],
        ...result,
        rank: 1 + bisectLeft(ascending, losses[index]),
      })),
      model: yield* trainRanked({ ...context, report }, source, recipes[best], options.metadata),
    };
  });
}

function listGrids<G>(grid: G | readonly G[] | undefined): G[] {
  return [
    grid ?? refuseOption('`grid` is required: give the values to try, as in { maxDepth: [4, 8] }.'),
  ].flat() as G[];
}

/**
 * Cross-validates every combination of the grid's values, and trains the best on all rows.
 *
 * @param data The rows to learn from: a `Table`, records, columns, a matrix or an Arrow table.
 * @param options Those of `crossValidate`, and the `grid` of values to try.
 * @example
 * const grid = { maxDepth: [4, 8, null], minSamplesLeaf: [1, 5] };
 * const { bestOptions, model, results } = await gridSearch(table, { target: 'income', grid });
 * results.length; // => 6
 */
export async function gridSearch<D extends Data, const O extends GridSearchOptions | WithTargets<GridSearchOptions>>(
  data: D,
  options: Known<O, GridSearchOptions, D>,
): Promise<Search<Fitted<D, O>>> {
  const checked = checkEach<GridSearchOptions>(options, GRID_SEARCH_OPTIONS);
  return (await search(data, checked, listChoices(listGrids(checked.grid), checked))) as unknown as Search<
    Fitted<D, O>
  >;
}

/**
 * Cross-validates some candidates drawn from a grid by `seed`, and trains the best on all rows.
 *
 * @param data The rows to learn from: a `Table`, records, columns, a matrix or an Arrow table.
 * @param options Those of `crossValidate`, the `grid` of lists or intervals, and the number of `iterations`.
 * @example
 * const grid = { minSamplesLeaf: { min: 1, max: 30, log: true } };
 * const { bestOptions, results } = await randomSearch(table, { target: 'income', grid, iterations: 4 });
 * results.length; // => 4
 */
export async function randomSearch<
  D extends Data,
  const O extends RandomSearchOptions | WithTargets<RandomSearchOptions>,
>(data: D, options: Known<O, RandomSearchOptions, D>): Promise<Search<Fitted<D, O>>> {
  const checked = checkEach<RandomSearchOptions>(options, RANDOM_SEARCH_OPTIONS);
  const choices = drawChoices(listGrids(checked.grid), checked.iterations ?? 10, checked);
  return (await search(data, checked, choices)) as unknown as Search<Fitted<D, O>>;
}
