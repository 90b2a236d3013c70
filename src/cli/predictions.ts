// Predictions as text, in pieces: all of them at once might not fit in one string.
import Papa from 'papaparse';
import type { Label } from '../core/settings.js';
import { toJsonText } from './json-text.js';

export interface Predictions {
  readonly labels: ArrayLike<Label>;
  /** Empty unless probabilities were asked for. */
  readonly classes: readonly Label[];
  readonly probabilities: readonly ArrayLike<number>[];
}

const CELLS_PER_PIECE = 16_384;

/** Text that a spreadsheet would run. A signed number such as -1.5 is only a number. */
const FORMULA = /^(?![+-]\d+(\.\d+)?(e[+-]?\d+)?$)[=+\-@\t\r]/i;

export function* formatCsv(predictions: Predictions): Generator<string> {
  const { labels, classes, probabilities } = predictions;
  const toCsv = (rows: Label[][]): string => `${Papa.unparse(rows, { newline: '\n', escapeFormulae: FORMULA })}\n`;
  yield toCsv([['prediction', ...classes.map((label) => `probability_${label}`)]]);
  for (const rows of pieces(predictions)) {
    yield toCsv(rows.map((row) => [labels[row], ...classes.map((_, index) => probabilities[row][index])]));
  }
}

/** A list of what `predictOne` gives, one row to a line. */
export function* formatJson(predictions: Predictions): Generator<string> {
  const { labels, classes, probabilities } = predictions;
  function formatRow(row: number): string {
    const shares = classes.map((label, index) => [label, probabilities[row][index]]);
    const answer = {
      prediction: labels[row],
      probabilities: shares.length > 0 ? Object.fromEntries(shares) : undefined,
    };
    return `${row > 0 ? ',' : ''}\n${toJsonText(answer)}`;
  }
  yield '[';
  for (const rows of pieces(predictions)) yield rows.map(formatRow).join('');
  yield '\n]\n';
}

function* pieces({ labels, classes }: Predictions): Generator<number[]> {
  const size = Math.ceil(CELLS_PER_PIECE / (classes.length + 1));
  for (let start = 0; start < labels.length; start += size) {
    yield Array.from({ length: Math.min(size, labels.length - start) }, (_, index) => start + index);
  }
}
