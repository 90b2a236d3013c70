import type { Model } from '../index.js';
import type { OutOfBagScore } from '../model/state.js';
import { printable } from './terminal.js';

const TOP_FEATURE_COUNT = 10;

/** What `fit --json` prints. */
export interface Summary
  extends Pick<Model, 'task' | 'algorithm' | 'features' | 'classes' | 'importances' | 'options' | 'notes'> {
  readonly rows: number;
  readonly oob: OutOfBagScore | null;
  readonly out: string | null;
}

export function summarise(model: Model, rows: number, out: string | null): Summary {
  const { task, algorithm, features, classes, importances, options, notes } = model;
  const oob = model.oob ? { score: model.oob.score, coverage: model.oob.coverage } : null;
  return { task, algorithm, rows, features, classes, oob, importances, options, notes, out };
}

export function formatSummary(summary: Summary): string {
  const { task, classes, options, oob, out } = summary;
  const facts = [
    ['Task', classes?.length ? `${task}, ${count(classes.length, 'class', 'classes')}` : task],
    ['Model', `${summary.algorithm}, ${count(options.nEstimators, 'tree', 'trees')}`],
    ['Rows', summary.rows.toLocaleString('en')],
    ['Features', summary.features.length.toLocaleString('en')],
  ];
  if (oob) facts.push(['Out-of-bag', formatScore(oob, task === 'regression' ? 'R2' : 'accuracy')]);
  if (out !== null) facts.push(['Saved to', out]);
  const top = summary.importances.slice(0, TOP_FEATURE_COUNT);
  const lines = [
    ...facts.map(([label, fact]) => label.padEnd(12) + fact),
    '',
    'Top features, by impurity decrease',
    ...top.map(({ feature, importance }) => `  ${importance.toFixed(4)}  ${feature}`),
  ];
  return lines.map(printable).join('\n');
}

function formatScore({ score, coverage }: OutOfBagScore, metric: string): string {
  if (score === null) return 'no score: too few rows were out of bag';
  const scope = coverage < 1 ? `, on ${Math.floor(coverage * 1000) / 10}% of the rows` : '';
  return `${metric} ${score.toFixed(4)}${scope}`;
}

function count(amount: number, one: string, many: string): string {
  return `${amount.toLocaleString('en')} ${amount === 1 ? one : many}`;
}
