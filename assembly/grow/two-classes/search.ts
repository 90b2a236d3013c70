// Finds the best split of a frame. Each step of one feature waits for the last, so features are taken several at a
// time through each step, where their waits overlap.
//
// Every feature that is drawn gets a trial: two lists of keys, each followed by the gain of the cut after each key. The
// second keys are the codes. The first put missing values last, or categories in the order of their classes' shares.

import { Column, MISSING_CODE } from '../../columns/column';
import { FilledRows, findPlaces } from '../../columns/filled-rows';
import { loadFourWords } from '../../columns/gather';
import { Off, On } from '../../core/flag';
import { toIndex } from '../../core/random';
import { Records, Span } from '../../core/span';
import { Scan } from '../../impurity/statistics';
import { chanceGain, MANY_CATEGORIES, verdictOf } from '../../split/chance';
import { Proposal } from '../../split/search';
import { Grower } from '../grower';
import { Frame, LIST_BYTES } from './frame';
import { comparePairs, NO_CUT } from './pairs';

export const GAINS = LIST_BYTES;
const CODES = LIST_BYTES * 2;
export const TRIAL_BYTES = LIST_BYTES * 4;
/** The key of a missing value that goes last. */
export const LAST_KEY = i32.MAX_VALUE;
const MOST_AT_ONCE = 8;

/** Lists the rows' codes. Bit 0 of the result says that they vary, and bit 1 that one is missing. */
function gatherTrial(frame: Frame, column: Column, codes: usize): i32 {
  const cells = column.cells;
  const width = column.cellBytes;
  const mask = i32x4.splat(-1 >>> (32 - width * 8));
  let rows = frame.rows.address;
  if (column.filledRows !== 0) {
    const filled = changetype<FilledRows>(column.filledRows);
    rows = findPlaces(filled, frame.rows, (frame.count + 7) & ~7, changetype<Span<i32>>(codes)).address;
  }
  const end = rows + (frame.count << 2);
  const first = v128.and(v128.load32_splat(cells + load<u32>(rows) * width), mask);
  let differences = i32x4.splat(0);
  let lowest = first;
  do {
    const front = v128.and(inline.always(loadFourWords(cells, width, rows)), mask);
    const back = v128.and(inline.always(loadFourWords(cells, width, rows + 16)), mask);
    v128.store(codes, front);
    v128.store(codes, back, 16);
    differences = v128.or(differences, v128.or(v128.xor(front, first), v128.xor(back, first)));
    lowest = i32x4.min_u(lowest, i32x4.min_u(front, back));
    rows += 32;
    codes += 32;
  } while (rows < end);
  return i32(v128.any_true(differences)) * (3 - 2 * i32(i32x4.all_true(lowest)));
}

function putMissingLast(trial: usize, count: i32): void {
  for (const end = trial + (((count + 7) & ~7) << 2); trial < end; trial += 16) {
    const codes = v128.load(trial, CODES);
    v128.store(trial, v128.or(codes, i32x4.shr_u(i32x4.eq(codes, i32x4.splat(MISSING_CODE)), 1)));
  }
}

function discountOf(grower: Grower, column: Column, codes: Span<u32>, count: i32, cost: f32): f32 {
  const marks = grower.search.categoryMarks;
  const statistics = grower.search.statistics;
  let present = 0;
  for (let index = 0; index < count; index++) marks[codes[index]] = 1;
  for (let index = 0; index < count; index++) {
    present += marks[codes[index]];
    marks[codes[index]] = 0;
  }
  statistics.scan = Scan.Moments;
  statistics.cost = cost;
  statistics.count = count;
  return chanceGain(statistics, column, present) as f32;
}

/** Integers in the order of the floats, which a conditional move can then choose between. */
function orderOf(gain: f32): i32 {
  const bits = reinterpret<i32>(gain);
  return bits ^ ((bits >> 31) >>> 1);
}

/** Returns whether some feature varies. Gains are multiplied by the frame's weight. */
export function searchFrame(grower: Grower, columns: Records<Column>, frame: Frame): bool {
  const features = frame.features;
  const total = frame.total;
  const cost = ((total & 0xffff) * (total >> 16)) as i32 as f32;
  const factors = i32x4.splat((total << 16) | ((0 - (total >> 16)) & 0xffff));
  const weight = f32x4.splat(((total & 0xffff) + (total >> 16)) as i32 as f32);
  let featureCount = frame.featureCount;
  let random = frame.seed;
  let best = i32.MIN_VALUE;
  let bestGain = 0;
  let bestList = -1;
  let constants: u64 = 0;
  // Any feature that varies parts two rows perfectly.
  let wanted = frame.count === 2 ? 1 : grower.plan.featuresPerSplit;
  for (let drawn = 0; wanted > 0 && drawn < featureCount && best < orderOf(cost); ) {
    const start = drawn;
    const trials = grower.trials + start * TRIAL_BYTES;
    const end = min(featureCount, start + min(wanted, MOST_AT_ONCE));
    // These have two bits for each trial, as it has two lists of keys.
    let lists = 0;
    let subsets = 0;
    let gapped = 0;
    let crowded = 0;
    do {
      const place = drawn + toIndex(random, featureCount - drawn);
      const feature = features[place];
      const column = columns[feature];
      const shift = (drawn - start) << 1;
      random = random * 0xd1342543de82ef95 + 1;
      features[place] = features[drawn];
      features[drawn] = feature;
      const found = gatherTrial(frame, column, grower.trials + drawn * TRIAL_BYTES + CODES);
      const varies = found & 1;
      const isSubset = varies & i32(column.categoryCount + (found >> 1) > 2);
      const isGapped = (found >> 1) & (isSubset ^ 1);
      constants |= (((varies ^ 1) & i32(drawn < 64)) as u64) << drawn;
      lists |= (isSubset | isGapped | ((varies ^ isSubset) << 1)) << shift;
      subsets |= isSubset << shift;
      gapped |= isGapped << shift;
      crowded |= (isSubset & i32(column.categoryCount > MANY_CATEGORIES)) << shift;
      wanted -= varies;
    } while (++drawn < end);
    for (; gapped !== 0; gapped &= gapped - 1) putMissingLast(trials + ctz(gapped) * CODES, frame.count);
    for (let rest = subsets; rest !== 0; rest &= rest - 1) {
      const trial = trials + ctz(rest) * CODES;
      comparePairs<On>(frame, trial + CODES, trial, factors, weight);
    }
    for (; lists !== 0; lists &= lists - 1) {
      const list = ctz(lists);
      const keys = trials + list * CODES;
      const gain = comparePairs<Off>(frame, keys, keys + GAINS, factors, weight);
      // Categories of equal shares gain nothing by parting, but that may be the only cut there is.
      if (gain === NO_CUT) {
        lists |= 2 << list;
        continue;
      }
      let discount: f32 = 0;
      if ((crowded >> (list & ~1)) & 1) {
        const codes = changetype<Span<u32>>(trials + (list | 1) * CODES);
        discount = discountOf(grower, columns[features[start + (list >> 1)]], codes, frame.count, cost);
        wanted += i32(verdictOf(gain, discount) === Proposal.Weak);
      }
      const order = orderOf(gain - discount);
      bestGain = select<i32>(reinterpret<i32>(gain), bestGain, order > best);
      bestList = select<i32>(start * 2 + list, bestList, order > best);
      best = max(best, order);
    }
  }
  if (bestList < 0) return false;
  frame.bestKeys = grower.trials + bestList * CODES;
  frame.bestCodes = grower.trials + (bestList | 1) * CODES;
  frame.bestGain = reinterpret<f32>(bestGain);
  frame.node.feature = features[bestList >> 1];
  while (constants !== 0) {
    const place = 63 - clz(constants);
    features[place as i32] = features[--featureCount];
    constants ^= (1 as u64) << place;
  }
  frame.featureCount = featureCount;
  return true;
}
