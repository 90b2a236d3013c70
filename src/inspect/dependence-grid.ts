// The values that a feature is set to, for its partial dependence.

import { extent, quantile, range } from 'd3-array';
import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { readFeature } from '../data/encode-rows.js';
import type { Feature, NumberArray } from '../data/schema.js';
import { inSlices } from '../data/slices.js';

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

/** Ends are cut by rows or by distinct values, whichever keeps more, so a column of mostly zeros keeps its spread. */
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

function* encodeGrid(feature: Feature, cells: NumberArray, choice: GridChoice, option: string): Steps<NumberArray> {
  const { name, categories } = feature;
  if (typeof choice !== 'number') {
    const column = { cells: choice, title: `\`${option}\``, place: (index: number) => `place ${index}` };
    return yield* readFeature(column, feature, `Give categories of ${showValue(name)}.`);
  }
  if (categories) return Uint32Array.from(chooseCategories(cells, categories.length, choice));
  const numbers = yield* chooseNumbers(cells, choice);
  if (numbers.length > 0) return Float64Array.from(numbers);
  const message = `Column ${showValue(name)} has no values to make a grid from. List some in \`${option}\`.`;
  throw new TreefitError('INVALID_DATA', message);
}

/** Gives the values, and the same as cells of the feature's column. `option` is the name of `choice`. */
export function* makeGrid(
  feature: Feature,
  column: NumberArray,
  choice: GridChoice,
  option: string,
): Steps<{ grid: GridValue[]; isDate?: true; cells: NumberArray }> {
  const { categories, isDate } = feature;
  const cells = yield* encodeGrid(feature, column, choice, option);
  const decode = (cell: number): GridValue => (categories ? (categories[cell - 1] ?? null) : cell);
  return {
    grid: Array.from(cells, (cell) => (Number.isNaN(cell) ? null : decode(cell))),
    ...(isDate && { isDate }),
    cells,
  };
}
