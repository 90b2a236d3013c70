// Makes the mask of every test of a forest, for one block of rows.

import { Column } from '../../columns/column';
import { clearVectors, Span } from '../../core/span';
import { readValues } from '../read-values';
import { Block } from './block';
import { MASK_BYTES, SlicedForest, TestedFeature } from './forest';
import { findPlaces } from './grid';
import { fillMask, storeMask, uniteMasks } from './masks';

/** Up to here, comparing each number with every threshold is quicker than finding its bin. */
export const FEW_THRESHOLDS = 8;

function compareFour(values: usize, threshold: v128): v128 {
  return i16x8.narrow_i32x4_s(f64x2.le(v128.load(values), threshold), f64x2.le(v128.load(values, 16), threshold));
}

function compareEight(values: usize, threshold: v128): v128 {
  const later = values + 32;
  return i16x8.narrow_i32x4_s(
    inline.always(compareFour(values, threshold)),
    inline.always(compareFour(later, threshold)),
  );
}

/** Marks the numbers that are above a threshold or missing, less those of the mask `missing`. */
function maskAbove(values: Span<f64>, count: i32, threshold: f64, missing: usize, mask: usize): void {
  const thresholds = f64x2.splat(threshold);
  for (let row = 0; row < count; row += 128) {
    const first = values.addressOf(row);
    let atMost = i8x16.splat(0);
    for (let sixteen = first + 7 * 128; sixteen >= first; sixteen -= 128) {
      const later = sixteen + 64;
      const front = inline.always(compareEight(sixteen, thresholds));
      const back = inline.always(compareEight(later, thresholds));
      atMost = i8x16.sub(i8x16.add(atMost, atMost), i8x16.narrow_i16x8_s(front, back));
    }
    v128.store(mask + (row >> 3), v128.not(v128.or(atMost, v128.load(missing + (row >> 3)))));
  }
}

/** Clears some masks, and sets each row's bit in the one that is 8 times its place past `origin`. */
function scatterRows(places: Span<i32>, count: i32, origin: usize, masks: usize, maskCount: i32): void {
  clearVectors(masks, maskCount * MASK_BYTES);
  for (let row = count; row < count + 16; row += 4) places.setVector(row, i32x4.splat(places[0]));
  for (let row = 0; row < count; row += 16) {
    const bit = 1 << ((row >> 4) & 7);
    const sixteen = places.addressOf(row);
    for (let four = sixteen, bytes = origin + ((row >> 7) << 4); four < sixteen + 64; four += 16, bytes += 4) {
      let byte = bytes + (load<usize>(four) << 3);
      store<u8>(byte, load<u8>(byte) | bit);
      byte = bytes + (load<usize>(four, 4) << 3);
      store<u8>(byte, load<u8>(byte, 1) | bit, 1);
      byte = bytes + (load<usize>(four, 8) << 3);
      store<u8>(byte, load<u8>(byte, 2) | bit, 2);
      byte = bytes + (load<usize>(four, 12) << 3);
      store<u8>(byte, load<u8>(byte, 3) | bit, 3);
    }
  }
}

/** A row is above each threshold that is below its bin. */
function maskBins(block: Block, tested: TestedFeature, count: i32, masks: usize): void {
  const testCount = tested.testCount;
  findPlaces(tested, tested.thresholds, block.values.items, count, block.places);
  scatterRows(block.places, count, masks - (tested.thresholds.address << 3), masks, testCount + 1);
  let first = i32x4.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (let mask = masks + testCount * MASK_BYTES; mask > masks; mask -= MASK_BYTES) {
    first = v128.or(first, v128.load(mask));
    second = v128.or(second, v128.load(mask, 16));
    third = v128.or(third, v128.load(mask, 32));
    fourth = v128.or(fourth, v128.load(mask, 48));
    storeMask(mask, first, second, third, fourth);
  }
}

function maskCategories(block: Block, tested: TestedFeature, categoryCount: i32, count: i32, masks: usize): void {
  const codes = block.codes;
  const values = block.values.items;
  const places = block.places;
  for (let row = 0; row < count; row += 2) {
    places.setVector(row, i32x4.shl(i32x4.trunc_sat_f64x2_s_zero(values.vector(row)), 3));
  }
  scatterRows(places, count, codes, codes, categoryCount + 1);
  let list = tested.lists.address;
  for (let test = 1; test <= tested.testCount; test++) {
    let first = v128.load32_splat(list);
    let second = first;
    let third = first;
    let fourth = first;
    const end = list + 8 + (load<usize>(list, 4) << 2);
    for (list += 8; list < end; list += 4) {
      const mask = codes + load<usize>(list) * MASK_BYTES;
      first = v128.xor(first, v128.load(mask));
      second = v128.xor(second, v128.load(mask, 16));
      third = v128.xor(third, v128.load(mask, 32));
      fourth = v128.xor(fourth, v128.load(mask, 48));
    }
    storeMask(masks + test * MASK_BYTES, first, second, third, fourth);
  }
}

/** Makes one feature's masks, with missing numbers on the left. Returns whether there may be any. */
export function maskFeature(block: Block, tested: TestedFeature, column: Column, categoryCount: i32, count: i32): bool {
  const masks = block.tests + tested.masks;
  const values = block.values.items;
  const hasMissing = readValues(column, block.rows, count, true, block.values);
  if (categoryCount > 0) {
    maskCategories(block, tested, categoryCount, count, masks);
    return false;
  }
  const isBinned = tested.testCount > FEW_THRESHOLDS;
  if (isBinned) maskBins(block, tested, count, masks);
  fillMask(masks, 0);
  for (let test = hasMissing ? 0 : 1, last = isBinned ? 0 : tested.testCount; test <= last; test++) {
    maskAbove(values, count, test === 0 ? Infinity : tested.thresholds[test - 1], masks, masks + test * MASK_BYTES);
  }
  return hasMissing;
}

/** Makes the masks with missing numbers on the right. */
export function maskSecondRun(sliced: SlicedForest, block: Block): void {
  for (let index = 0; index < sliced.featureCount; index++) {
    const tested = sliced.features[index];
    if (tested.lists.address !== 0) continue;
    const missing = block.tests + tested.masks;
    for (let test = 1; test <= tested.testCount; test++) {
      const mask = missing + test * MASK_BYTES;
      uniteMasks(mask + sliced.secondRun, mask, missing);
    }
  }
}
