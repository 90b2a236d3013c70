// The summary of the training data that a model keeps for `checkData`. It describes each column alone, and lists no row.

import { isFiniteNumber, isListOf, isObject, isText } from '../core/options/rules.js';
import type { CodedText } from '../data/codes.js';
import type { EncodedRows, FeatureCells } from '../data/schema.js';
import { refuseModel } from './format/refusals.js';

export interface ColumnProfile {
  readonly name: string;
  /** A numeric column's bounds on every training value, rounded outwards. */
  readonly range?: readonly [low: number, high: number];
  /** A numeric column's ascending edges between bins. */
  readonly edges?: readonly number[];
  /** A categorical column's ascending codes that have a bin each. The last bin holds its other training categories. */
  readonly codes?: readonly number[];
  /** How many of the sampled rows fell in each bin. The first bin is for missing values. */
  readonly counts: readonly number[];
}

type Bins = Pick<ColumnProfile, 'edges' | 'codes'>;

export function countBins({ edges, codes }: Bins): number {
  return 2 + (edges ?? codes ?? []).length;
}

/** The cells that bins are of. Free text has only its codes, which tell whether it is missing. */
export function cellsOf({ columns, texts }: EncodedRows, index: number, isText: boolean | undefined): FeatureCells {
  return isText ? (texts as CodedText[])[index].codes : columns[index];
}

/** Adds numbers to `counts` if there are edges, and otherwise codes. */
export function addToBins({ edges, codes = [] }: Bins, cells: Float64Array, counts: number[]): void {
  if (edges) {
    const cuts = new Float64Array(edges);
    for (let row = 0; row < cells.length; row++) {
      const cell = cells[row];
      let bin = Number.isNaN(cell) ? 0 : 1;
      for (let edge = 0; edge < cuts.length; edge++) bin += +(cell > cuts[edge]);
      counts[bin]++;
    }
  } else for (const cell of cells) counts[cell === 0 ? 0 : codes.indexOf(cell) + 1 || codes.length + 1]++;
}

const MOST_BINS = 100;
const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

function isColumnProfile(value: unknown): value is ColumnProfile {
  if (!isObject(value)) return false;
  const { name, range = [0, 0], edges = [], codes = [], counts } = value;
  return (
    isText(name) &&
    isListOf(range, isFiniteNumber) &&
    range.length === 2 &&
    isListOf(edges, isFiniteNumber) &&
    isListOf(codes, isCount) &&
    isListOf(counts, isCount) &&
    counts.length === countBins(value) &&
    counts.length <= MOST_BINS &&
    counts.some((count) => count > 0)
  );
}

/** No prediction depends on a profile, so `load` only copies it, and it is checked when it is read. */
export function readProfile(saved: unknown = []): Map<string, ColumnProfile> {
  if (!isListOf(saved, isColumnProfile)) refuseModel('its summary of the training data is damaged');
  return new Map(saved.map((column) => [column.name, column]));
}
