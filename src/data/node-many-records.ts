// Turns many records into columns for training, as transpose.ts does, but leaves no garbage to collect. V8 boxes each
// fraction that is read by a key in a variable, so the loop is compiled with the first record's keys written into it.

import { isObject } from '../core/options/rules.js';
import type { Steps } from '../core/steps.js';
import { checkLimit } from './check-limit.js';
import { type Collector, collectInSlices } from './collector.js';
import { isList } from './column.js';
import { type Data, type Input, toInput } from './input.js';
import { inSlices } from './slices.js';
import { collectRecords, createFinder, flattenColumns, type IsWanted } from './transpose.js';

/** With fewer, the loop would end before V8 had optimised it. */
const FEWEST_RECORDS = 10_000;
/** V8 does not optimise a much longer function. */
const MOST_COMPILED_KEYS = 400;
/** A column is taken to be numeric if its first cell is, among so many. */
const PROBED_RECORDS = 100;

type Fields = Record<string, unknown>;
/** Gives room for a column of numbers, or declines. */
type Borrow = (name: string, rowCount: number) => Float64Array | undefined;
/** Collects records until one has other keys than the collectors' names, and gives its row. */
type CollectAlike = (records: readonly unknown[], start: number, end: number, collectors: Collector[]) => number;

/** The next fit is likely to have the same keys, and then finds the loop optimised. */
let compiled: { readonly source: string; readonly collect: CollectAlike } | undefined;

function hasKeys(record: unknown, collectors: readonly Collector[]): boolean {
  if (typeof record !== 'object' || Array.isArray(record)) return false;
  let position = 0;
  for (const name in record) if (position === collectors.length || collectors[position++].name !== name) return false;
  return position === collectors.length;
}

/** A key enters the source only as a string literal. Undefined where the host forbids compiling. */
function compileLoop(collectors: readonly Collector[]): CollectAlike | undefined {
  const wanted = [...collectors.entries()].filter(([, { isWanted }]) => isWanted);
  if (collectors.length === 0 || wanted.length > MOST_COMPILED_KEYS) return undefined;
  const openings = wanted.map(([index]) => `const numbers${index} = collectors[${index}].numbers;`);
  const copies = wanted.map(
    ([index, { name }]) => `{
      const cell = record[${JSON.stringify(name)}];
      if (typeof cell === 'number' && numbers${index} !== null) numbers${index}[row] = cell;
      else collectors[${index}].set(row, cell);
    }`,
  );
  const source = `return function collectAlike(records, start, end, collectors) {
    ${openings.join('')}
    for (let row = start; row < end; row++) {
      const record = records[row];
      if (!hasKeys(record, collectors)) return row;
      ${copies.join('')}
    }
    return end;
  }`;
  try {
    if (compiled?.source !== source) compiled = { source, collect: new Function('hasKeys', source)(hasKeys) };
    return compiled.collect;
  } catch {
    return undefined;
  }
}

function* openRecords(records: readonly unknown[], isWanted: IsWanted, borrow: Borrow): Steps<Input> {
  const rowCount = records.length;
  checkLimit('rows', rowCount, 'The data');
  const collectors: Collector[] = [];
  const findCollector = createFinder(collectors, isWanted, rowCount);
  for (const name in records[0] as Fields) findCollector(name);
  const usual = [...collectors];
  const probed = records.slice(0, PROBED_RECORDS).filter(isObject);
  for (const collector of usual) {
    const { name } = collector;
    const first = collector.isWanted && probed.find((record) => (record[name] ?? null) !== null)?.[name];
    const numbers = typeof first === 'number' && borrow(name, rowCount);
    if (!numbers) continue;
    yield* inSlices(rowCount, (start, end) => numbers.fill(NaN, start, end));
    collector.numbers = numbers;
  }

  const collectAlike = compileLoop(usual);
  const expected: Collector[] = [];
  // Where one record differs, others nearby will, so the rest of its slice goes the general way.
  const collect = (start: number, end: number): void =>
    collectRecords(records, collectAlike?.(records, start, end, usual) ?? start, end, expected, findCollector);
  const columns = yield* collectInSlices(collectors, rowCount, collect, usual.length);
  return toInput(yield* flattenColumns(columns, isWanted), rowCount);
}

/** Undefined for any other data. */
export function openManyRecords(data: Data, isWanted: IsWanted, borrow: Borrow): Steps<Input> | undefined {
  const areMany = Array.isArray(data) && data.length >= FEWEST_RECORDS && isObject(data[0]) && !isList(data[0]);
  return areMany ? openRecords(data, isWanted, borrow) : undefined;
}
