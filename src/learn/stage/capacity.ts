// What fits in the arena. Data is judged by its shape and types, as if all its values differed, so that it can be
// refused before any long work.

import { TreefitError } from '../../core/errors.js';
import type { Feature, FeatureCells, TrainingData } from '../../data/schema.js';
import { isSparse, storedOf } from '../../data/sparse-cells.js';
import { valueRoomOf, valueTypeOf } from '../../kernel/columns.js';
import type { Layout } from './staged.js';

/** How the arena is spent. No figure here changes a model, and tests shrink them to take large data's paths. */
export const BUDGET = {
  /** For the cells that are ranked at once, or scored at once from outside the arena. */
  stepBytes: 2 ** 29,
  /** For the tables of values, where the others can stay outside. */
  tableBytes: 2 ** 30,
  /** For a workspace's nodes, and again for its copies of cells. A larger tree is grown in parts. */
  workspaceRoom: 96 * 2 ** 20,
  /** Up to this many of boosting's bins are laid out to be read from the cache, and more to be read from memory. */
  cachedBins: 12 * 2 ** 20,
  /** Sparse columns that are fuller than this are boosted sooner as dense ones. */
  sparseShare: 1 / 4,
  /** A sparse column that is emptier than this lists its filled rows, and has no cell for the others. */
  listedShare: 1 / 32,
};

/** Less what does not grow with the data: a step, and beside it the totals and packed trees of out-of-bag scoring. */
const USABLE_BYTES = 2 ** 32 - 3 * 2 ** 28;
/** A target, a place in the order, a weight and the tables of a weighted draw. */
const SHARED_BYTES_PER_ROW = 32;
/** In one workspace. */
const WORKING_BYTES_PER_ROW = 72;
/** Records and padding, in the data and in one workspace. */
const BYTES_PER_FEATURE = 800;
/** A row, a code, a value and its entry by row. */
const BYTES_PER_LISTED_CELL = 20;
/** A bin by column and again by row, and a bundle's code for every two. */
const BINNED_BYTES_PER_CELL = 2.5;

/** Boosting's bins have a cell for every row in any case. */
export function isListed(cells: FeatureCells, layout?: Layout): boolean {
  return isSparse(cells) && cells.rows.length < cells.length * BUDGET.listedShare && !layout?.isBinned;
}

/** The most that a feature's codes can take. */
export function codeRoomOf({ categories }: Feature, cells: FeatureCells, { needsValues }: Layout): number {
  if (categories) return cells.byteLength;
  if (needsValues) return cells.length * 2;
  const stored = storedOf(cells);
  const mostValues = Math.min(stored.length + Number(isSparse(cells)), 2 ** (stored.BYTES_PER_ELEMENT * 8));
  return cells.length * (mostValues < 2 ** 8 ? 1 : mostValues < 2 ** 16 ? 2 : 4);
}

export function mayLeaveTables({ growsOnCodes, needsValues }: Layout): boolean {
  return growsOnCodes === true && !needsValues;
}

/** The most of a feature that must stay in the arena. */
function keptBytesOf(feature: Feature, cells: FeatureCells, layout: Layout): number {
  if (isListed(cells, layout)) return storedOf(cells).length * BYTES_PER_LISTED_CELL;
  const [values, codes] = [valueRoomOf(feature, cells), codeRoomOf(feature, cells, layout)];
  if (feature.categories) return values + codes;
  // Such a column is ranked only if its codes fit in 16 bits.
  if (layout.needsValues)
    return Math.max(values, codes + Math.min(values, 2 ** 16 * valueTypeOf(cells).BYTES_PER_ELEMENT));
  const table = (values * (storedOf(cells).length + 2)) / (cells.length + 2);
  return mayLeaveTables(layout) ? codes : table + codes;
}

function refuseSize(rowCount: number, featureCount: number, keptBytes: number, hasSparse: boolean): never {
  const count = (amount: number): string => Math.floor(amount).toLocaleString('en-US');
  const bytesPerRow = keptBytes / rowCount + SHARED_BYTES_PER_ROW + WORKING_BYTES_PER_ROW;
  const rows = Math.floor((USABLE_BYTES - featureCount * BYTES_PER_FEATURE) / bytesPerRow);
  const size = `The data has ${count(rowCount * featureCount)} cells (${count(rowCount)} rows by ${count(featureCount)} features).`;
  const limit = `With these features and options, training holds at most ${count(rows * featureCount)} cells (${count(rows)} rows) in its 4 GiB of WebAssembly memory.`;
  const cause = hasSparse
    ? ' Boosting gives memory to the zeros of sparse columns, unless all the features are numbers.'
    : '';
  throw new TreefitError('LIMIT_EXCEEDED', `${size} ${limit}${cause} Use a sample of the rows, or fewer features.`);
}

/** Refuses data that does not fit beside one workspace, and returns the bytes that are left beside two. */
export function checkCapacity({ rowCount, schema: { features }, columns }: TrainingData, layout: Layout): number {
  const bins = layout.isBinned ? rowCount * features.length * BINNED_BYTES_PER_CELL : 0;
  const kept = features.reduce((bytes, feature, index) => bytes + keptBytesOf(feature, columns[index], layout), bins);
  const perRow = SHARED_BYTES_PER_ROW + WORKING_BYTES_PER_ROW;
  const left = USABLE_BYTES - kept - features.length * BYTES_PER_FEATURE - rowCount * perRow;
  return left < 0
    ? refuseSize(rowCount, features.length, kept, Boolean(layout.isBinned) && columns.some(isSparse))
    : left - rowCount * WORKING_BYTES_PER_ROW;
}
