import { BOOLEAN } from '../core/options/rules.js';
import { checkEach, type WithTargets } from '../core/options.js';
import type { Label } from '../core/settings.js';
import type { Data } from '../data/input.js';
import type { TrainingRows } from '../data/schema.js';
import { predictionAt } from '../metrics/from-totals.js';
import type { Outcome } from '../metrics/outcome.js';
import { executeInContext } from '../parallel/context.js';
import { CROSS_VALIDATE_OPTIONS, type CrossValidateOptions, compare, type FoldScores } from './compare.js';

/** `Answer` is what is predicted for one row: a list under `targets`. */
export interface CrossValidation<Answer = Label> extends FoldScores {
  /** The metric's name. */
  readonly scoring: string;
  /** The class that the scores are of, in every fold. Null if the metric is of no single class. */
  readonly positive: Label | null;
  /** What was decided about the data, such as a column left out. */
  readonly notes: readonly string[];
  /** With `keepPredictions`: for each row of the data, what the model of its fold predicted. Null if no fold tested it. */
  readonly predictions?: (Answer | null)[];
  /** With `keepPredictions`: each row's probabilities, in the order of `classes` or `targets`. Null for regression. */
  readonly probabilities?: (number[] | null)[] | null;
  readonly classes?: readonly Label[] | null;
}

export interface KeepOptions {
  /** Also gives every row's out-of-fold prediction. */
  readonly keepPredictions?: boolean;
}

type Tested = readonly [outcome: Outcome, rows: Uint32Array];

function listPredictions(
  { schema: { classes }, inputRowCount, inputRows }: TrainingRows,
  folds: readonly Tested[],
): Partial<CrossValidation<Label | Label[]>> {
  const predictions = new Array<Label | Label[] | null>(inputRowCount).fill(null);
  const probabilities = classes && new Array<number[] | null>(inputRowCount).fill(null);
  const width = classes?.length ?? 0;
  for (const [outcome, rows] of folds) {
    for (const [place, row] of rows.entries()) {
      const position = inputRows ? inputRows[row] : row;
      predictions[position] = predictionAt(outcome, place);
      if (probabilities)
        probabilities[position] =
          outcome.byTarget?.map((each) => each.probabilities?.[place * 2 + 1] as number) ??
          Array.from(outcome.probabilities?.subarray(place * width, (place + 1) * width) ?? []);
    }
  }
  return { predictions, probabilities, classes };
}

/**
 * Estimates the score of several `targets` on new rows, as the mean over them.
 *
 * @param data The rows to learn from: a `Table`, records, columns, a matrix or an Arrow table.
 * @param options Those of `fit`, with `scoring` and how to make the `folds`.
 */
export function crossValidate(
  data: Data,
  options: WithTargets<CrossValidateOptions> & KeepOptions,
): Promise<CrossValidation<Label[]>>;
/**
 * Estimates the score on new rows: it trains on all folds but one and scores on that one, for each in turn.
 *
 * @param data The rows to learn from: a `Table`, records, columns, a matrix or an Arrow table.
 * @param options Those of `fit`, with `scoring`, `positive`, and how to make the `folds`.
 * @example
 * const { mean, std, scores } = await crossValidate(table, { target: 'income', scoring: 'rocAuc' });
 * scores.length; // => 5
 */
export function crossValidate(data: Data, options: CrossValidateOptions & KeepOptions): Promise<CrossValidation>;
export async function crossValidate(data: Data, options: object): Promise<CrossValidation<Label | Label[]>> {
  const table = { ...CROSS_VALIDATE_OPTIONS, keepPredictions: { rule: BOOLEAN } };
  const { keepPredictions, ...checked } = checkEach<CrossValidateOptions & KeepOptions>(options, table);
  return executeInContext(checked, function* (context) {
    const tested: Tested[] = [];
    const keep = keepPredictions ? (...fold: Tested): void => void tested.push(fold) : undefined;
    const { results, scorer, source } = yield* compare(context, data, checked, [{}], false, keep);
    const notes = [...source.data.notes, ...(context.remote?.notes ?? [])];
    return {
      ...results[0],
      scoring: scorer.name,
      positive: scorer.positive,
      notes,
      ...(keep && listPredictions(source.data, tested)),
    };
  });
}
