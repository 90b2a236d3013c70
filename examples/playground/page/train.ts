// Trains on every row, and gets predictions for rows that the predicting trees never saw.

import { type FitOptions, fit, type Label, type Model, type Progress, trainTestSplit } from 'treefit';
import { CategoryLookup } from '../../../src/data/categories.js';
import { type Column, type Dataset, isKnown, listColumns } from './dataset.js';

export interface Trial {
  readonly method: 'out-of-bag' | 'held-out';
  readonly actual: Label[];
  readonly predicted: Label[];
}

export interface Trained {
  readonly dataset: Dataset;
  readonly target: string;
  readonly model: Model;
  readonly trial: Trial;
}

export type TrainingOptions = FitOptions & { readonly target: string };
export type Report = (stage: string, share?: number) => void;

const PHASES: Partial<Record<Progress['phase'], string>> = {
  rank: 'Ranking columns',
  grow: 'Growing trees',
  'out-of-bag': 'Scoring out of bag',
};

/** As the model has them: a text stands for its class, which may be spelled otherwise if look-alikes were merged. */
function readTargets({ table, columns }: Dataset, target: string, { classes }: Model): (Label | null)[] {
  if (typeof classes[0] !== 'string') return Array.from((columns.get(target) as Column).values);
  const lookup = new CategoryLookup(classes as string[]);
  return table.text(target).map((text) => (text === null ? null : (classes[(lookup.find(text) ?? 0) - 1] ?? null)));
}

function pairUp(method: Trial['method'], actual: readonly unknown[], predicted: ArrayLike<unknown>): Trial {
  const rows = [...actual.keys()].filter((row) => isKnown(actual[row]) && isKnown(predicted[row]));
  return {
    method,
    actual: rows.map((row) => actual[row] as Label),
    predicted: rows.map((row) => predicted[row] as Label),
  };
}

export async function train(dataset: Dataset, chosen: TrainingOptions, report: Report): Promise<Trained> {
  const { table, columns } = dataset;
  const { target, seed, signal } = chosen;
  const options = { ...chosen, categorical: listColumns(dataset, 'categorical'), dropMissingTarget: true };
  const model: Model = await fit(table, {
    ...options,
    ignore: listColumns(dataset, 'ignore').filter((name) => name !== target),
    onProgress: ({ phase, done, total }) => report(PHASES[phase] ?? 'Training', total > 1 ? done / total : undefined),
  });
  const actual = readTargets(dataset, target, model);
  const outOfBag = model.oob?.predictions;
  if (outOfBag) return { dataset, target, model, trial: pairUp('out-of-bag', actual, outOfBag) };

  // A twin learns from part of the rows, and must not guess the task or the columns' types anew from that part.
  const stage = 'Training again, without the rows to score';
  report(stage);
  const stratify = model.task === 'classification';
  const split = trainTestSplit(table, { target: actual, stratify, seed });
  const texts = model.features.filter((name) => columns.get(name)?.kind === 'categories');
  const twin = await fit(split.train, {
    ...options,
    task: model.task,
    features: model.features,
    categorical: [...new Set([...options.categorical, ...texts])],
    onProgress: ({ done, total }) => report(stage, total > 1 ? done / total : undefined),
  });
  const predicted = await twin.predictAsync(split.test, { signal });
  return { dataset, target, model, trial: pairUp('held-out', split.testTarget, predicted) };
}
