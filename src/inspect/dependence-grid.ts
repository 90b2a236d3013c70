// The values that a feature is set to, for its partial dependence.

import { extent, quantile, range } from 'd3-array';
import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { type CodedText, type Codes, type Column, readText } from '../data/column.js';
import { readFeature } from '../data/encode-rows.js';
import type { Feature, NumberArray, Schema } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { denseOf } from '../data/sparse-cells.js';
import { columnsOf } from '../features/columns.js';

/** A number, a category, or null for missing. */
export type GridValue = number | string | null;

/** A number of points, or the values themselves. */
export type GridChoice = number | ArrayLike<GridValue | boolean | bigint | Date>;

export const GRID_SIZE = 20;
/** The share of the values at each end that a grid leaves out, since a few outliers would stretch it. */
const TAIL = 0.05;
const MOST_SORTED = 100_000;

/** How many cells have each code, where 0 is missing. */
export function countCodes(cells: NumberArray, categoryCount: number): Float64Array {
  const counts = new Float64Array(categoryCount + 1);
  for (let row = 0; row < cells.length; row++) counts[cells[row]]++;
  return counts;
}

function chooseCategories(cells: NumberArray, categoryCount: number, size: number): number[] {
  const counts = countCodes(cells, categoryCount);
  const commonestFirst = range(1, categoryCount + 1).sort((first, second) => counts[second] - counts[first]);
  return commonestFirst.slice(0, size).sort((first, second) => first - second);
}

/** The tails are a share of the rows or of the distinct values, whichever cuts less, in case most rows are 0. */
function* chooseNumbers(cells: NumberArray, size: number): Steps<number[]> {
  const few = new Set<number>();
  const stride = Math.ceil(cells.length / MOST_SORTED);
  const sample: number[] = [];
  yield* inSlices(cells.length, (start, end) => {
    for (let row = start; row < end; row++) {
      if (!Number.isFinite(cells[row])) continue;
      if (row % stride === 0 || (few.size <= size && !few.has(cells[row]))) sample.push(cells[row]);
      if (few.size <= size) few.add(cells[row]);
    }
  });
  if (few.size <= size) return [...few].sort((first, second) => first - second);
  const ends = [sample, new Set(sample)].flatMap((values) => [quantile(values, TAIL), quantile(values, 1 - TAIL)]);
  const [least, most] = extent(ends as number[]) as number[];
  return range(size).map((point) => least * (1 - point / (size - 1)) + most * (point / (size - 1)));
}

function asColumn(cells: ArrayLike<unknown>, option: string): Column {
  return { cells, title: `\`${option}\``, place: (index) => `place ${index}` };
}

function* encodeGrid(feature: Feature, cells: NumberArray, choice: GridChoice, option: string): Steps<NumberArray> {
  const { name, categories } = feature;
  if (typeof choice !== 'number') {
    return denseOf(yield* readFeature(asColumn(choice, option), feature, `Give categories of ${showValue(name)}.`));
  }
  if (categories) return Uint32Array.from(chooseCategories(cells, categories.length, choice));
  const numbers = yield* chooseNumbers(cells, choice);
  if (numbers.length > 0) return Float64Array.from(numbers);
  const message = `Column ${showValue(name)} has no values to make a grid from. List some in \`${option}\`.`;
  throw new TreefitError('INVALID_DATA', message);
}

/** A column's cell at each point of a grid, and its text if it gives words. */
export interface GridCells {
  readonly cells: NumberArray;
  readonly text?: CodedText;
}

/** Unless texts are given, they are no text at all and then each of the model's commonest words alone. */
function* makeTextGrid({ features }: Schema, index: number, choice: GridChoice, option: string): Steps<CodedText> {
  const words = features.flatMap(({ derivation }) =>
    derivation?.kind === 'word' && derivation.sources[0] === index ? derivation.word : [],
  );
  return yield* readText(asColumn(typeof choice === 'number' ? [null, ...words].slice(0, choice) : choice, option));
}

/** Gives the values, and the same as cells of the column at `index`. `option` is the name of `choice`. */
export function* makeGrid(
  schema: Schema,
  index: number,
  column: NumberArray,
  choice: GridChoice,
  option: string,
): Steps<{ grid: GridValue[]; isDate?: true; isTime?: true; points: GridCells }> {
  const feature = columnsOf(schema)[index];
  const { categories, isDate, isTime, isText } = feature;
  if (isText && !categories) {
    const text = yield* makeTextGrid(schema, index, choice, option);
    return {
      grid: Array.from(text.codes, (code) => text.texts[code - 1] ?? null),
      points: { cells: text.codes, text },
    };
  }
  const cells = yield* encodeGrid(feature, column, choice, option);
  const decode = (cell: number): GridValue => (categories ? (categories[cell - 1] ?? null) : cell);
  return {
    grid: Array.from(cells, (cell) => (Number.isNaN(cell) ? null : decode(cell))),
    ...(isDate && { isDate }),
    ...(isTime && { isTime }),
    points: { cells, text: isText && categories ? { codes: cells as Codes, texts: categories } : undefined },
  };
}
