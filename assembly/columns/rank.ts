// Replaces a column's values by their ranks, once, so that growing trees never sorts or compares a float.
// Whole numbers and short decimals of a small range are ranked through a table of the values seen.
// Anything else is radix sorted.

import { highestFloat, lowestFloat } from '../core/lanes';
import { positionOf } from '../core/sort';
import { Records, Span } from '../core/span';
import { Column, MISSING_CODE } from './column';
import { sortRows, sortScratchBytes } from './sort-rows';

const WIDEST_WHOLE_RANGE = 65535;
const FINEST_SCALE: f64 = 1000;
/** Adding this, 1.5 * 2^52, rounds a number and leaves it in the low bits, without the checks of a conversion. */
const ROUNDER = 6755399441055744.0;

export function rankScratchBytes(rowCount: i32): f64 {
  return sortScratchBytes(rowCount) + 4 * (WIDEST_WHOLE_RANGE + 1);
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

/** Gives the sorted rows the codes after `distinct`, and returns the last. Code 1 stands for the first of `table`. */
function codeRows<Value>(
  values: Span<Value>,
  words: Span<u64>,
  count: i32,
  wide: Span<u32>,
  table: Span<Value>,
  distinct: u32,
): u32 {
  let previous = NaN as Value;
  for (let index = 0; index < count; index++) {
    const row = positionOf(words[index]);
    const value = values[row];
    distinct += u32(value !== previous);
    wide[row] = distinct;
    table[distinct - 1] = value;
    previous = value;
  }
  return distinct;
}

/** Many columns are mostly zeros, so those are not sorted, and get their code between the two signs. */
function rankBySorting<Value>(column: Column, rowCount: i32, codes: usize, words: Span<u64>): void {
  const values = changetype<Span<Value>>(column.cells);
  const count = sortRows<Value>(values, rowCount, words, false);
  const wide = changetype<Span<u32>>(words.from(rowCount));
  // The table grows over words that have been read already, and one before them for zero.
  const table = changetype<Span<Value>>(words.from(-1));
  let negatives = 0;
  for (let end = count; negatives < end; ) {
    const middle = (negatives + end) >>> 1;
    if (values[positionOf(words[middle])] < 0) negatives = middle + 1;
    else end = middle;
  }
  let zeros = 0;
  if (count < rowCount) for (let row = 0; row < rowCount; row++) zeros += i32(values[row] === 0);
  const zeroCode = codeRows<Value>(values, words, negatives, wide, table, 0) + 1;
  table[zeroCode - 1] = 0 as Value;
  const distinct = codeRows<Value>(
    values,
    words.from(negatives),
    count - negatives,
    wide,
    table,
    zeroCode - u32(zeros === 0),
  );
  if (count < rowCount) {
    for (let row = 0; row < rowCount; row++) {
      const value = values[row];
      wide[row] = (wide[row] & -i32(abs<Value>(value) > 0)) | (zeroCode & -i32(value === 0));
    }
  }
  memory.copy(values.addressOf(1), table.address, (distinct as usize) * sizeof<Value>());
  adoptCodes<Value>(column, wide, rowCount, distinct, codes);
}

/** A column's values as whole numbers of some step. */
@unmanaged
class Steps {
  /** Steps in 1. */
  scale: f64;
  lowest: f64;
  highest: f64;
  hasMissing: i32;
}

/** Writes each value's number of steps, with the least `i32` for missing. Returns false if one is not whole. */
function countSteps<Value>(values: Span<Value>, rowCount: i32, steps: Steps, wholes: Span<i32>): bool {
  const scale = f64x2.splat(steps.scale);
  const rounder = f64x2.splat(ROUNDER);
  const missingWhole = i32x4.splat(i32.MIN_VALUE);
  let lowest = f64x2.splat(Infinity);
  let highest = f64x2.splat(-Infinity);
  let anyMissing = i32x4.splat(0);
  values[rowCount] = values[0];
  for (let row = 0; row < rowCount; row += 2) {
    const pair = sizeof<Value>() === 8 ? values.vector(row) : f64x2.promote_low_f32x4(values.vector(row));
    const shifted = f64x2.add(f64x2.mul(pair, scale), rounder);
    const whole = f64x2.sub(shifted, rounder);
    let restored = f64x2.div(whole, scale);
    if (sizeof<Value>() === 4) restored = f64x2.promote_low_f32x4(f32x4.demote_f64x2_zero(restored));
    const missing = f64x2.ne(pair, pair);
    if (!i64x2.all_true(v128.or(f64x2.eq(restored, pair), missing))) return false;
    const words = v128.bitselect(missingWhole, shifted, missing);
    v128.store64_lane(wholes.addressOf(row), v128.shuffle<u32>(words, words, 0, 2, 0, 2), 0);
    lowest = f64x2.pmin(lowest, whole);
    highest = f64x2.pmax(highest, whole);
    anyMissing = v128.or(anyMissing, missing);
  }
  steps.lowest = lowestFloat(lowest);
  steps.highest = highestFloat(highest);
  steps.hasMissing = i32(v128.any_true(anyMissing));
  return true;
}

/**
 * Returns false, having changed nothing, unless the values are whole steps that span a small range. With `mostSteps`,
 * none may be missing, and the steps of that range that do not occur get codes too.
 */
function rankSteps<Value>(column: Column, rowCount: i32, codes: usize, scratch: usize, mostSteps: i32): bool {
  const keepGaps = mostSteps > 0;
  const values = changetype<Span<Value>>(column.cells);
  const steps = changetype<Steps>(scratch);
  const wide = changetype<Span<u32>>(scratch + offsetof<Steps>());
  for (steps.scale = 1; !countSteps<Value>(values, rowCount, steps, changetype<Span<i32>>(wide)); steps.scale *= 10) {
    if (steps.scale === FINEST_SCALE) return false;
  }
  const range = steps.highest - steps.lowest;
  if (!(range >= 0 && range < min(WIDEST_WHOLE_RANGE, keepGaps ? mostSteps : rowCount * 4))) return false;
  // Further out, neighbouring steps could round to one float32, or be taken for missing.
  if (max(-steps.lowest, steps.highest) > f64(i32(sizeof<Value>() === 4 ? 1 << 22 : 1 << 30))) return false;
  if (keepGaps && steps.hasMissing) return false;
  column.isEvenlySpaced = i32(keepGaps);
  const lowest = steps.lowest as i32;
  const missingOffset = (range as u32) + 1;
  const codeOf = wide.from(rowCount);
  memory.fill(codeOf.address, 0, missingOffset << 2);
  for (let row = 0; row < rowCount; row++) {
    const offset = min<u32>(wide[row] - lowest, missingOffset);
    wide[row] = offset;
    codeOf[offset] = 1;
  }
  codeOf[missingOffset] = MISSING_CODE;
  let distinct = 0;
  for (let offset = 0; offset < (missingOffset as i32); offset++) {
    if (codeOf[offset] === 0 && !keepGaps) continue;
    codeOf[offset] = ++distinct;
    values[distinct] = (((lowest + offset) as f64) / steps.scale) as Value;
  }
  for (let row = 0; row < rowCount; row++) wide[row] = codeOf[wide[row]];
  adoptCodes<Value>(column, wide, rowCount, distinct, codes);
  return true;
}

function rankValues<Value>(column: Column, rowCount: i32, codes: usize, scratch: usize, mostSteps: i32): void {
  if (rankSteps<Value>(column, rowCount, codes, scratch, mostSteps) || mostSteps > 0) return;
  rankBySorting<Value>(column, rowCount, codes, changetype<Span<u64>>(scratch).from(1));
}

/**
 * `codes` has room for the widest that these rows can need. Random cuts need values and not ranks, so with
 * `mostSteps` above 0 a column is ranked only if it spans fewer even steps, which is quick and makes its cells narrower.
 */
export function rankColumn(
  columns: Records<Column>,
  index: i32,
  rowCount: i32,
  codes: usize,
  scratch: usize,
  mostSteps: i32,
): void {
  const column = columns[index];
  if (column.valueBytes === 4) rankValues<f32>(column, rowCount, codes, scratch, mostSteps);
  else rankValues<f64>(column, rowCount, codes, scratch, mostSteps);
}
