// Looks for a single column that all but gives the target away, as one that was recorded after the outcome does.

import { maxIndex } from 'd3-array';
import { groupBy } from '../core/arrays.js';
import { showValue } from '../core/show-value.js';
import type { TrainingData } from '../data/schema.js';
import { denseOf } from '../data/sparse-cells.js';
import { sourcesOf } from '../features/columns.js';
import { Region } from '../kernel/arena.js';
import type { Engine } from '../kernel/work.js';
import type { Forest } from '../model/kind.js';

/** Such a column wins the root of every tree that is offered it, so only the commonest roots are suspects. */
const SUSPECTS = 3;
const FIRST_TREES = 64;
const FEWEST_ROWS = 100;
const MOST_ROWS = 1000;
/** Of the error of always guessing: how little a column must leave by itself. */
const MOST_ERROR_LEFT = 0.02;

function listCommonest(values: readonly number[]): number[] {
  const groups = groupBy(values, (value) => value).sort((left, right) => right.length - left.length);
  return groups.map(([value]) => value);
}

/** The commonest class, or the mean. */
function guessTarget(targets: Float64Array, classCount: number): number {
  const totals = new Float64Array(classCount || 1);
  for (let place = 0; place < targets.length; place++) {
    if (classCount > 0) totals[targets[place]]++;
    else totals[0] += targets[place];
  }
  return classCount > 0 ? maxIndex(totals) : totals[0] / targets.length;
}

/** Missing cells come last. Rows are taken at a stride near the golden section, so a file sorted by its target shows nothing. */
function sampleCells(cells: ArrayLike<number>): Float64Array {
  const sample = new Float64Array(Math.min(cells.length, MOST_ROWS));
  let stride = Math.round(cells.length * 0.6180339887498949);
  while (greatestDivisor(stride, cells.length) > 1) stride++;
  for (let place = 0, row = 0; place < sample.length; place++, row = (row + stride) % cells.length) {
    sample[place] = Number.isNaN(cells[row]) ? Infinity : cells[row];
  }
  return sample;
}

const greatestDivisor = (left: number, right: number): number => (right ? greatestDivisor(right, left % right) : left);

function orderByValue({ exports, memory, arena }: Engine, cells: Float64Array): Uint32Array {
  const region = new Region(arena);
  try {
    const order = region.allocate((cells.length + 4) * 4);
    const scratch = region.allocate(exports.sortScratchBytes(cells.length));
    exports.orderRowsByValue(region.copyIn(cells), cells.length, order, scratch);
    return new Uint32Array(memory.buffer, order, cells.length).slice();
  } finally {
    region.release();
  }
}

/** Each row is given the target of its neighbour in the column's order, or of another row of its category. */
function measureErrorLeft(
  cells: Float64Array,
  order: Uint32Array,
  targets: Float64Array,
  isCategorical: boolean,
  classCount: number,
): number {
  const guess = guessTarget(targets, classCount);
  let left = 0;
  let whole = 0;
  let joinsLast = false;
  for (let place = 0; place < order.length; place++) {
    const row = order[place];
    const next = order[Math.min(place + 1, order.length - 1)];
    const joinsNext = next !== row && (cells[next] === cells[row] || (!isCategorical && cells[next] < Infinity));
    const error = targets[row] - (joinsLast ? targets[order[place - 1]] : joinsNext ? targets[next] : guess);
    const guessError = targets[row] - guess;
    left += classCount > 0 ? Number(error !== 0) : error * error;
    whole += classCount > 0 ? Number(guessError !== 0) : guessError * guessError;
    joinsLast = joinsNext;
  }
  return left / whole;
}

/** `data` has the user's columns, before any feature is derived. */
export function noteGiveaway(engine: Engine, data: TrainingData, { schema, trees }: Forest): string[] {
  if (data.rowCount < FEWEST_ROWS || data.columns.length < 2) return [];
  const roots: number[] = [];
  for (const { features } of trees.slice(0, FIRST_TREES)) {
    if (features.length > 0) roots.push(...sourcesOf(schema, features[0]));
  }
  const targets = sampleCells(data.targets);
  function givesAway(suspect: number): boolean {
    const { features, classes } = data.schema;
    const cells = sampleCells(denseOf(data.columns[suspect]));
    const isCategorical = Boolean(features[suspect].categories);
    return (
      measureErrorLeft(cells, orderByValue(engine, cells), targets, isCategorical, classes?.length ?? 0) <=
      MOST_ERROR_LEFT
    );
  }
  const index = listCommonest(roots)
    .slice(0, SUSPECTS)
    .find((suspect) => !data.texts?.[suspect] && givesAway(suspect));
  if (index === undefined) return [];
  const name = showValue(data.schema.features[index].name);
  return [
    `Column ${name} all but gives the target away. If it is not known in time to predict, add \`ignore: [${name}]\`.`,
  ];
}
