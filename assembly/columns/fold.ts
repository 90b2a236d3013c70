// Makes the columns of one fold from columns that are ranked already. The training rows get the very codes that
// ranking them alone would give, with no sorting, so no value of a test row can reach a tree.

import { openAllocator } from '../core/allocator';
import { copyRecord, Records, Span } from '../core/span';
import { Column, describeCategories, describeValues, MISSING_CODE } from './column';
import { copyCells, copyColumn } from './copy';
import { narrowCodes, rankColumn } from './rank';

/** Both lists of rows are padded to a multiple of four. */
@unmanaged
export class Fold {
  source: Records<Column>;
  training: Records<Column>;
  trainingRows: Span<i32>;
  trainingCount: i32;
  test: Records<Column>;
  testRows: Span<i32>;
  testCount: i32;
  /** Random cuts need values and not ranks. */
  needsValues: i32;
}

function tableLength(fold: Fold, source: Column): i32 {
  return 1 + (fold.needsValues ? fold.trainingCount : min(fold.trainingCount, source.codeCount));
}

function codeBytes(fold: Fold, source: Column): f64 {
  return (fold.trainingCount as f64) * (fold.needsValues && source.categoryCount === 0 ? 2 : source.cellBytes);
}

export function foldColumnBytes(fold: Fold, index: i32): f64 {
  const source = fold.source[index];
  const tables = (tableLength(fold, source) as f64) * source.valueBytes + ((source.categoryCount * 4) as f64);
  return 640 + tables + codeBytes(fold, source) + (fold.testCount as f64) * source.cellBytes;
}

function takeValues<Value>(fold: Fold, source: Column, values: Span<Value>): void {
  for (let row = 0; row < fold.trainingCount; row++) values[row] = source.valueOfRow(fold.trainingRows[row]) as Value;
}

/** Leaves in `kept` the old codes that occur, after the missing one, and in `newCodes` what each old code became. */
function renumber(source: Column, wide: Span<u32>, count: i32, newCodes: Span<u32>, kept: Span<i32>): i32 {
  memory.fill(newCodes.address, 0, ((source.codeCount + 1) as usize) << 2);
  for (let row = 0; row < count; row++) newCodes[wide[row]] = 1;
  newCodes[MISSING_CODE] = MISSING_CODE;
  kept[MISSING_CODE] = MISSING_CODE;
  let distinct = 0;
  for (let code = 1; code <= source.codeCount; code++) {
    const occurs = newCodes[code];
    kept[distinct + 1] = code;
    distinct += occurs;
    newCodes[code] = distinct * occurs;
  }
  for (let row = 0; row < count; row++) wide[row] = newCodes[wide[row]];
  kept.setVector(distinct + 1, i32x4.splat(0));
  return distinct;
}

/** Returns the number of codes. For categories, `scratch` then starts with the old code of each, missing first. */
export function takeFoldColumn(fold: Fold, index: i32, room: usize, scratch: Span<i32>): i32 {
  const source = fold.source[index];
  const column = fold.training[index];
  const count = fold.trainingCount;
  const allocator = openAllocator(room);
  const table = allocator.bytes((tableLength(fold, source) as f64) * source.valueBytes);
  const codes = allocator.bytes(codeBytes(fold, source));
  const test = fold.test[index];
  copyColumn(source, fold.testRows, fold.testCount, test, allocator.bytes((fold.testCount as f64) * source.cellBytes));
  if (fold.needsValues && source.categoryCount === 0) {
    if (source.valueBytes === 4) takeValues<f32>(fold, source, changetype<Span<f32>>(table));
    else takeValues<f64>(fold, source, changetype<Span<f64>>(table));
    describeValues(fold.training, index, table, source.valueBytes);
    rankColumn(fold.training, index, count, codes, scratch.address, count);
    return 0;
  }

  const newCodes = changetype<Span<u32>>(scratch.from(source.codeCount + 8));
  const wide = newCodes.from(source.codeCount + 1);
  for (let row = 0; row < count; row++) wide[row] = source.codeOfRow(fold.trainingRows[row]);
  const distinct = renumber(source, wide, count, newCodes, scratch);
  copyRecord<Column>(column, source);
  narrowCodes(column, wide, count, distinct, codes);
  column.table = table;
  if (source.categoryCount > 0) {
    describeCategories(fold.training, index, codes, column.cellBytes, changetype<Span<f32>>(table), distinct);
    // Test rows keep their old codes, and read the new ones as values. A category new to the fold becomes missing.
    const values = allocator.span<f32>(source.categoryCount + 1);
    for (let code = 0; code <= source.categoryCount; code++) values[code] = newCodes[code] as f32;
    test.table = values.address;
  } else if (source.valueBytes === 4) copyCells<u32>(source.table, scratch, distinct + 1, table);
  else copyCells<u64>(source.table, scratch, distinct + 1, table);
  return distinct;
}
