// Replaces a column's values by their ranks, once, so that growing trees never sorts or compares a float.
// Whole numbers and short decimals of a small range are ranked through a table of the values seen.
// Anything else, and any column with a missing value, is radix sorted.

import { keyOf, orderedKey, positionOf, SORT_COUNTER_BYTES, sortTaggedKeys, tagKey } from '../core/sort';
import { Records, Span } from '../core/span';
import { Column, MISSING_CODE } from './column';

const WIDEST_WHOLE_RANGE = 65535;
const FINEST_SCALE: f64 = 1000;

export function rankScratchBytes(rowCount: i32): f64 {
  return (rowCount as f64) * 16 + SORT_COUNTER_BYTES + 4 * (WIDEST_WHOLE_RANGE + 1);
}

/** Sorts rows by value, on as many 32-bit slices of the keys as it takes. A key of 1 then marks each new value. */
function sortRows<Value>(
  values: Span<Value>,
  words: Span<u64>,
  count: i32,
  spare: Span<u64>,
  counters: Span<i32>,
): void {
  let lowest = u64.MAX_VALUE;
  let highest: u64 = 0;
  for (let index = 0; index < count; index++) {
    const key = orderedKey(values[positionOf(words[index])] as f64);
    spare[index] = key;
    lowest = min(lowest, key);
    highest = max(highest, key);
  }
  const shift = max<i64>(0, 32 - (clz(highest - lowest) as i64));
  for (let index = 0; index < count; index++) {
    words[index] = tagKey(((spare[index] - lowest) >> shift) as u32, positionOf(words[index]));
  }
  sortTaggedKeys(words, count, spare, counters);
  for (let start = 0, end = 0; start < count; start = end) {
    const key = keyOf(words[start]);
    words[end] = tagKey(1, positionOf(words[end]));
    for (end++; end < count && keyOf(words[end]) === key; end++) words[end] = tagKey(0, positionOf(words[end]));
    if (shift > 0 && end - start > 1) sortRows<Value>(values, words.from(start), end - start, spare, counters);
  }
}

/** Leaves the rows that are not missing at the start of `scratch`, in order of value, and returns their count. */
function sortKnownRows<Value>(values: Span<Value>, rowCount: i32, scratch: Span<u64>): i32 {
  let count = 0;
  for (let row = 0; row < rowCount; row++) {
    scratch[count] = row as u64;
    count += i32(!isNaN<Value>(values[row]));
  }
  sortRows<Value>(values, scratch, count, scratch.from(rowCount), changetype<Span<i32>>(scratch.from(rowCount * 2)));
  return count;
}

export function orderRowsByValue(values: Span<f64>, rowCount: i32, order: Span<i32>, scratch: Span<u64>): void {
  sortKnownRows<f64>(values, rowCount, scratch);
  for (let index = 0; index < rowCount; index++) order[index] = positionOf(scratch[index]);
  order.setVector(rowCount, i32x4.splat(0));
}

function storeCodes<Code>(wide: Span<u32>, rowCount: i32, column: Column, codes: usize): void {
  for (let row = 0; row < rowCount; row++) changetype<Span<Code>>(codes)[row] = wide[row] as Code;
  column.cells = codes;
  column.cellBytes = sizeof<Code>();
}

export function narrowCodes(column: Column, wide: Span<u32>, rowCount: i32, distinct: u32, codes: usize): void {
  column.codeCount = distinct;
  if (distinct <= 0xff) storeCodes<u8>(wide, rowCount, column, codes);
  else if (distinct <= 0xffff) storeCodes<u16>(wide, rowCount, column, codes);
  else storeCodes<u32>(wide, rowCount, column, codes);
}

/** The table takes the place of the values, which is why they were given room for one more. */
function adoptCodes<Value>(column: Column, wide: Span<u32>, rowCount: i32, distinct: u32, codes: usize): void {
  column.table = column.cells;
  changetype<Span<Value>>(column.table)[MISSING_CODE] = NaN as Value;
  narrowCodes(column, wide, rowCount, distinct, codes);
}

function rankBySorting<Value>(column: Column, rowCount: i32, codes: usize, scratch: Span<u64>): void {
  const values = changetype<Span<Value>>(column.cells);
  const known = sortKnownRows<Value>(values, rowCount, scratch);
  const wide = changetype<Span<u32>>(scratch.from(rowCount));
  if (known < rowCount) memory.fill(wide.address, 0, (rowCount as usize) << 2);
  // The table grows over words that have been read already.
  const table = changetype<Span<Value>>(scratch);
  let distinct: u32 = 0;
  for (let index = 0; index < known; index++) {
    const word = scratch[index];
    distinct += keyOf(word);
    wide[positionOf(word)] = distinct;
    table[distinct - 1] = values[positionOf(word)];
  }
  memory.copy(values.addressOf(1), table.address, (distinct as usize) * sizeof<Value>());
  adoptCodes<Value>(column, wide, rowCount, distinct, codes);
}

/**
 * Returns false, having changed nothing, unless the values times `scale` are whole and span a small range. With
 * `keepGaps`, the steps of that range that do not occur get codes too.
 */
function rankSteps<Value>(
  column: Column,
  rowCount: i32,
  scale: f64,
  codes: usize,
  scratch: usize,
  keepGaps: bool,
): bool {
  const values = changetype<Span<Value>>(column.cells);
  const wide = changetype<Span<i32>>(scratch);
  let lowest = i32.MAX_VALUE;
  let highest = i32.MIN_VALUE;
  for (let row = 0; row < rowCount; row++) {
    const value = values[row];
    // Adding 1.5 * 2^52 leaves a whole number in the low bits, without the range checks of a conversion.
    const whole = reinterpret<i64>((value as f64) * scale + 6755399441055744.0) as i32;
    if ((((whole as f64) / scale) as Value) !== value) return false;
    wide[row] = whole;
    lowest = min(lowest, whole);
    highest = max(highest, whole);
  }
  if ((highest as i64) - lowest >= min(WIDEST_WHOLE_RANGE, keepGaps ? rowCount : rowCount * 4)) return false;
  // Further out, neighbouring steps could round to one float32.
  if (sizeof<Value>() === 4 && (lowest < -(1 << 22) || highest > 1 << 22)) return false;
  column.isEvenlySpaced = i32(keepGaps);
  const codeOf = wide.from(rowCount);
  memory.fill(codeOf.address, 0, (highest - lowest + 1) << 2);
  for (let row = 0; row < rowCount; row++) codeOf[wide[row] - lowest] = 1;
  let distinct = 0;
  for (let offset = 0; offset <= highest - lowest; offset++) {
    if (codeOf[offset] === 0 && !keepGaps) continue;
    codeOf[offset] = ++distinct;
    values[distinct] = (((lowest + offset) as f64) / scale) as Value;
  }
  for (let row = 0; row < rowCount; row++) wide[row] = codeOf[wide[row] - lowest];
  adoptCodes<Value>(column, changetype<Span<u32>>(wide), rowCount, distinct, codes);
  return true;
}

function rankValues<Value>(column: Column, rowCount: i32, codes: usize, scratch: usize, onlyToShrink: bool): void {
  for (let scale: f64 = 1; scale <= FINEST_SCALE; scale *= 10) {
    if (rankSteps<Value>(column, rowCount, scale, codes, scratch, onlyToShrink)) return;
  }
  if (!onlyToShrink) rankBySorting<Value>(column, rowCount, codes, changetype<Span<u64>>(scratch));
}

/**
 * `codes` has room for the widest that these rows can need. Random cuts need values and not ranks, so with `onlyToShrink` a column is
 * ranked only where that is quick and makes its cells narrower.
 */
export function rankColumn(
  columns: Records<Column>,
  index: i32,
  rowCount: i32,
  codes: usize,
  scratch: usize,
  onlyToShrink: bool,
): void {
  const column = columns[index];
  if (column.valueBytes === 4) rankValues<f32>(column, rowCount, codes, scratch, onlyToShrink);
  else rankValues<f64>(column, rowCount, codes, scratch, onlyToShrink);
}
