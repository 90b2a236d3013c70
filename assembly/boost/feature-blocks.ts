// Lays the bundles' codes out in row-major blocks, since filling a histogram reads all the codes of a row together.

import { Dataset, FeatureBlock } from './dataset';
import { asSparse, listCellsByRow } from './sparse/dataset';

export const WIDEST_BLOCK = 64;
/** The buckets of this many bundles fit the first-level cache. */
export const WIDEST_GROUP = 8;

/** Groups are as wide as they may be, while their number is a multiple of the threads'. */
function countGroups(width: i32, threads: i32): i32 {
  return min(width, ((width - 1) / (WIDEST_GROUP * threads) + 1) * threads);
}

function planGroups(dataset: Dataset, block: FeatureBlock, threads: i32): void {
  block.firstGroup = dataset.groupCount;
  block.groupCount = countGroups(block.width, threads);
  for (let left = block.groupCount, taken = 0; left > 0; left--) {
    const group = dataset.groups[dataset.groupCount++];
    group.block = block;
    group.firstBundle = block.firstBundle + taken;
    group.width = (block.width - taken) / left;
    taken += group.width;
  }
}

/**
 * `rowCodes` has a byte for each row and bundle. If they stay in the cache, each group is a block of its own, so that a
 * thread reads nothing that it does not add. But bundles that one pass can add are always one block.
 */
export function planFeatureBlocks(dataset: Dataset, threads: i32, rowCodes: usize, staysInCache: bool): void {
  const bundleCount = dataset.bundleCount;
  const isDivided = staysInCache && bundleCount > WIDEST_GROUP;
  const count = isDivided ? countGroups(bundleCount, threads) : (bundleCount - 1) / WIDEST_BLOCK + 1;
  dataset.staysInCache = staysInCache;
  dataset.blockCount = count;
  dataset.groupCount = 0;
  for (let index = 0, first = 0; index < count; index++) {
    const block = dataset.blocks[index];
    block.firstBundle = first;
    block.width = (bundleCount - first) / (count - index);
    block.rowCodes = rowCodes + (first as usize) * dataset.paddedRows;
    planGroups(dataset, block, (threads - 1) / count + 1);
    first += block.width;
  }
}

const ROWS_AT_ONCE = 256;

export function interleaveRows(dataset: Dataset, firstRow: i32, endRow: i32): void {
  if (dataset.isSparse) listCellsByRow(asSparse(dataset), firstRow, endRow);
  for (let index = 0; index < dataset.blockCount; index++) {
    const block = dataset.blocks[index];
    const width = block.width as usize;
    for (let start = firstRow; start < endRow; start += ROWS_AT_ONCE) {
      const end = min(start + ROWS_AT_ONCE, endRow);
      for (let place = 0; place < block.width; place++) {
        const codes = dataset.bundles[block.firstBundle + place].codes;
        for (let row = start, address = block.rowCodes + start * width + place; row < end; row++, address += width) {
          store<u8>(address, codes[row]);
        }
      }
    }
  }
}
