// Turns a ranked column into bins of one byte. A column of few values keeps them all. Otherwise numbers get bins of
// about equal rows, and the commonest categories get one each, while the rest go the way of a missing value.

import { Column, MISSING_CODE } from '../columns/column';
import { findBins, MISSING_BIN } from '../columns/find-bins';
import { positionOf, sortTaggedKeys, tagKey } from '../core/sort';
import { Records, Span } from '../core/span';
import { BinnedFeature, Dataset } from './dataset';
import { binNumbers } from './number-bins';
import { binSparseFeature } from './sparse/bins';
import { asSparse } from './sparse/dataset';

const VALIDATION_BLOCK = 256;

/** Where the values of some neighbouring features come from. */
@unmanaged
export class BinSource {
  dataset: Dataset;
  firstFeature: i32;
  /** The features' ranked columns of training rows. Only these rows shape the bins. */
  columns: Records<Column>;
  validationColumns: Records<Column>;
  /** For each of the dataset's rows, its row in one of those columns. */
  rows: Span<i32>;
}

/** Replaces each code's count of rows by its bin. */
function binCategories(column: Column, counts: Span<i32>, mostBins: i32, feature: BinnedFeature): void {
  const codeCount = column.codeCount;
  const words = changetype<Span<u64>>(counts.from((codeCount + 2) & ~1));
  for (let code = 1; code <= codeCount; code++) words[code - 1] = tagKey(~counts[code], code);
  sortTaggedKeys(words, codeCount, words.from(codeCount), changetype<Span<i32>>(words.from(codeCount * 2)));
  for (let place = mostBins; place < codeCount; place++) counts[positionOf(words[place])] = 0;
  feature.binCount = 1;
  for (let code = 1; code <= codeCount; code++) {
    if (counts[code] === 0) continue;
    feature.edges[feature.binCount] = code;
    counts[code] = feature.binCount++;
  }
}

function gatherCodes<Code>(cells: Span<Code>, rows: Span<i32>, rowCount: i32, codes: Span<u32>): void {
  for (let row = 0; row < rowCount; row++) codes[row] = cells[rows[row]];
}

function readCodes(column: Column, rows: Span<i32>, rowCount: i32, codes: Span<u32>): void {
  const width = column.filledRows === 0 ? column.cellBytes : 0;
  if (width === 1) gatherCodes<u8>(changetype<Span<u8>>(column.cells), rows, rowCount, codes);
  else if (width === 2) gatherCodes<u16>(changetype<Span<u16>>(column.cells), rows, rowCount, codes);
  else for (let row = 0; row < rowCount; row++) codes[row] = column.codeOfRow(rows[row]);
}

/** `mostBins` does not count the bin of missing values. */
export function binFeature(source: BinSource, index: i32, mostBins: i32, workspace: usize): void {
  const dataset = source.dataset;
  if (dataset.isSparse) {
    binSparseFeature(asSparse(dataset), index, mostBins, workspace);
    return;
  }
  const column = source.columns[index - source.firstFeature];
  const validation = source.validationColumns[index - source.firstFeature];
  const rows = source.rows;
  const feature = dataset.features[index];
  const bins = feature.bins;
  const rowCount = dataset.trainingCount;
  const codes = changetype<Span<u32>>(workspace);
  const counts = changetype<Span<i32>>(codes.from((rowCount + 3) & ~3));
  memory.fill(counts.address, 0, ((column.codeCount + 1) as usize) << 2);
  readCodes(column, rows, rowCount, codes);
  for (let row = 0; row < rowCount; row++) counts[codes[row]] += 1;
  feature.isCategorical = i32(column.categoryCount > 0);
  if (feature.isCategorical) binCategories(column, counts, mostBins, feature);
  else binNumbers(column, counts, mostBins, feature);
  counts[MISSING_CODE] = MISSING_BIN;
  for (let row = 0; row < rowCount; row++) bins[row] = counts[codes[row]] as u8;
  const values = changetype<Span<f64>>(codes);
  const found = changetype<Span<i32>>(values.from(VALIDATION_BLOCK));
  for (let start = dataset.firstValidationRow; start < dataset.rowCount; start += VALIDATION_BLOCK) {
    const count = min(VALIDATION_BLOCK, dataset.rowCount - start);
    for (let row = 0; row < count; row++) values[row] = validation.valueOfRow(rows[start + row]);
    findBins(feature.edges.from(1), feature.binCount - 1, feature.isCategorical, values, count, found);
    for (let row = 0; row < count; row++) bins[start + row] = found[row] as u8;
  }
}
