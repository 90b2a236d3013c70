// Extra trees read a copy of the features that lies row by row, so that one instruction serves four features.
//
// A cell is 32 bits. A number is rounded up to a float32 whose lowest bit is clear, and a missing one is a NaN that has
// that bit set. One of a few categories is one bit. So the OR of a node's cells tells whether some are missing, or which
// categories it has. One of many categories is its code, doubled.

import { Column } from '../../columns/column';
import { GOLDEN_STEP } from '../../core/random';
import { Span } from '../../core/span';
import { Criterion } from '../../impurity/criterion';
import { roundDown } from '../../split/random-cut';
import { Plan } from '../plan';
import { allowsShortcuts } from '../shortcuts';

/** A node notes the vectors that it needs in the bits of one word. */
export const MOST_VECTORS = 32;
/** The bits of a float32 above zero, less one for the missing category. */
const FEW_CATEGORIES = 30;
const MOST_BYTES: f64 = 33554432;
/** Where few features are drawn, the copy gains too little to pay for missing the cache. */
const MOST_BYTES_WITH_DRAWS: f64 = 4194304;
/** Reading every feature is the quicker way up to this many for each one that is drawn. */
const MOST_FEATURES_PER_DRAWN = 8;
const LARGEST_NUMBER: f64 = 1e38;
const NEUTRAL_NUMBER = 0x7fc00000;
const MISSING_NUMBER = NEUTRAL_NUMBER | 1;

const SEEN_BITS = 12;
/** For each hash: a cell, the value that leads among its rows, that lead, and how many rows have differed from it. */
const SEEN_BYTES: i32 = 16 << SEEN_BITS;
/** A column may lose one in this many of the values that are new to the table of seen ones. */
const MERGED_SHARE = 16;
/** More rows than this merged into one cell are a cluster that no cut could enter, however small its share. */
const MOST_MERGED_ROWS = 16;
/** A tally counts the lead in these units, and the merged rows below them. */
const LEAD = 32;

/** What the cells of a vector hold. Vectors come in this order. */
export const enum Holding {
  Numbers,
  Codes,
  Bits,
}

@unmanaged
export class RowMajor {
  /** After the last row comes a neutral one, which widens no range and takes no side. It pads lists of rows. */
  cells: usize;
  rowBytes: i32;
  firstOfCodes: i32;
  firstOfBits: i32;

  @inline
  holdingOf(vector: i32): Holding {
    return i32(vector >= this.firstOfCodes) + i32(vector >= this.firstOfBits);
  }

  /** For each lane: what was taken from its numbers before they were rounded. */
  @inline
  get origins(): Span<f64> {
    return changetype<Span<f64>>(changetype<usize>(this) + offsetof<RowMajor>());
  }

  @inline
  get features(): Span<i32> {
    return changetype<Span<i32>>(this.origins.from(MOST_VECTORS * 4));
  }
}

const HEADER_BYTES = (offsetof<RowMajor>() + MOST_VECTORS * 4 * 12 + 63) & ~63;

function holdingOf(column: Column): Holding {
  return column.categoryCount === 0
    ? Holding.Numbers
    : column.categoryCount > FEW_CATEGORIES
      ? Holding.Codes
      : Holding.Bits;
}

/** Counts the vectors of a row that hold `last`, or anything before it in the order. */
function countVectors(plan: Plan, last: Holding): i32 {
  let lanes = 0;
  for (let holding = Holding.Numbers; holding <= last; holding++) {
    for (let feature = 0; feature < plan.featureCount; feature++)
      lanes += i32(holdingOf(plan.columns[feature]) === holding);
    lanes = (lanes + 3) & ~3;
  }
  return lanes >> 2;
}

export function drawsMost(plan: Plan): bool {
  return plan.featureCount <= plan.featuresPerSplit * 2;
}

/** The size of the copy, or 0 if this plan's trees do not read one. */
export function rowMajorBytes(plan: Plan): i32 {
  const isPlain = plan.cutsAtRandom && allowsShortcuts(plan) && plan.drawCount === 0 && !plan.isolates;
  if (!isPlain || (plan.criterion !== Criterion.Gini && plan.criterion !== Criterion.SquaredError)) return 0;
  if (plan.featuresPerTree < plan.featureCount || plan.featureCount > plan.featuresPerSplit * MOST_FEATURES_PER_DRAWN)
    return 0;
  const vectors = countVectors(plan, Holding.Bits);
  const bytes = ((plan.rowCount + 1) as f64) * (vectors << 4);
  const mostBytes = drawsMost(plan) ? MOST_BYTES : MOST_BYTES_WITH_DRAWS;
  return vectors <= MOST_VECTORS && bytes <= mostBytes ? (bytes as i32) + (HEADER_BYTES as i32) + SEEN_BYTES : 0;
}

/** The highest float32 with a clear lowest bit that is not above the one with these bits. */
function evenBelow(bits: i32): i32 {
  return (bits + (bits >>> 31)) & ~1;
}

/** The highest number that goes left of a cut among a lane's cells, given as bits. */
export function thresholdOfCut(copy: RowMajor, lane: i32, bits: i32): f64 {
  const origin = copy.origins[lane];
  const distance = reinterpret<f32>(evenBelow(bits)) as f64;
  const nearest = reinterpret<i64>(origin + distance);
  const isAbove = i64(reinterpret<f64>(nearest) - origin > distance);
  return reinterpret<f64>(nearest - (((nearest >> 63) | 1) & -isAbove));
}

function firstKnownValue(column: Column, rowCount: i32): f64 {
  let row = 0;
  while (row < rowCount - 1 && isNaN<f64>(column.valueOfRow(row))) row++;
  return column.valueOfRow(row);
}

/**
 * Returns false if a number is too far from `origin`, or if rounding merges many of the column's values, or a cluster,
 * as it does where they lie close together far from it.
 */
function copyNumbers(column: Column, origin: f64, rowCount: i32, target: usize, rowBytes: i32, seen: Span<f64>): bool {
  // Within half its size of the origin, a number's distance from it is exact.
  const furthest = origin === 0 ? LARGEST_NUMBER : min(LARGEST_NUMBER, abs(origin) / 2);
  let balance = 0;
  memory.fill(seen.address, 0xff, SEEN_BYTES);
  const seenCells = changetype<Span<i32>>(seen.from(1 << SEEN_BITS));
  const tallies = seenCells.from(1 << SEEN_BITS);
  for (let row = 0; row < rowCount; row++, target += rowBytes) {
    const value = inline.always(column.valueOfRow(row)) - origin;
    if (isNaN<f64>(value)) {
      store<i32>(target, MISSING_NUMBER);
      continue;
    }
    if (abs(value) > furthest) return false;
    const cell = evenBelow(reinterpret<i32>(inline.always(roundDown<f32>(-value)))) ^ i32.MIN_VALUE;
    const place = (cell * GOLDEN_STEP) >>> (32 - SEEN_BITS);
    const isKnown = seenCells[place] === cell;
    let tally = select<i32>(tallies[place], 0, isKnown);
    store<i32>(target, cell);
    if (i32(isKnown) & i32(seen[place] !== value)) {
      balance -= MERGED_SHARE;
      tally += 1 - LEAD;
      if (tally % LEAD > MOST_MERGED_ROWS) return false;
      tallies[place] = tally;
      if (tally >= LEAD) continue;
    }
    balance += i32(!isKnown);
    tallies[place] = tally + LEAD;
    seen[place] = value;
    seenCells[place] = cell;
  }
  store<i32>(target, NEUTRAL_NUMBER);
  return balance >= 0;
}

function copyCategories(column: Column, rowCount: i32, target: usize, rowBytes: i32): void {
  const areFew = holdingOf(column) === Holding.Bits;
  for (let row = 0; row < rowCount; row++, target += rowBytes) {
    const code = column.codeOfRow(row);
    store<i32>(target, select<i32>(1 << code, code << 1, areFew));
  }
  if (!areFew) store<i32>(target, NEUTRAL_NUMBER);
}

/** Returns false if the copy cannot stand for the columns, and must not be used. */
export function fillRowMajor(plan: Plan, copy: RowMajor): bool {
  const rowCount = plan.rowCount;
  const rowBytes = countVectors(plan, Holding.Bits) << 4;
  copy.cells = changetype<usize>(copy) + HEADER_BYTES;
  copy.rowBytes = rowBytes;
  copy.firstOfCodes = countVectors(plan, Holding.Numbers);
  copy.firstOfBits = countVectors(plan, Holding.Codes);
  const seen = changetype<Span<f64>>(copy.cells + (rowCount + 1) * rowBytes);
  // Spare lanes hold zeros, so they never vary.
  memory.fill(copy.cells, 0, (rowCount + 1) * rowBytes);
  for (let holding = Holding.Numbers, lane = 0; holding <= Holding.Bits; holding++, lane = (lane + 3) & ~3) {
    for (let feature = 0; feature < plan.featureCount; feature++) {
      const column = plan.columns[feature];
      if (holdingOf(column) !== holding) continue;
      const first = copy.cells + (lane << 2);
      let origin: f64 = 0;
      if (holding !== Holding.Numbers) copyCategories(column, rowCount, first, rowBytes);
      else if (!copyNumbers(column, origin, rowCount, first, rowBytes, seen)) {
        // Times and longitudes are told apart by their distances from one of them.
        origin = firstKnownValue(column, rowCount);
        if (!copyNumbers(column, origin, rowCount, first, rowBytes, seen)) return false;
      }
      copy.origins[lane] = origin;
      copy.features[lane++] = feature;
    }
  }
  return true;
}
