// Scores every cut of one feature by comparing all pairs of rows, which takes no sort, no histogram and few branches.

import { isOn } from '../../core/flag';
import { highestSingle } from '../../core/lanes';
import { roughGains } from '../../split/int16/two-classes';
import { Frame } from './frame';

/** Stands for the gain where every row has the same key. */
export const NO_CUT: f32 = -1;

function addMatch<Equal>(sums: v128, own: v128, key: v128, word: v128): v128 {
  return i32x4.add(sums, v128.and(isOn<Equal>() ? i32x4.eq(key, own) : i32x4.gt_s(key, own), word));
}

function shareOfSecond(sums: v128): v128 {
  const weights = f32x4.convert_i32x4_s(i32x4.extadd_pairwise_i16x8_s(sums));
  return f32x4.div(f32x4.convert_i32x4_s(i32x4.shr_u(sums, 16)), weights);
}

/**
 * With `Equal`, sums the words of each row's category, and writes the share of the second class in it. Otherwise sums
 * those of the rows with higher keys, and writes the gain of that cut. Returns the highest of what it wrote.
 */
export function comparePairs<Equal>(frame: Frame, keys: usize, results: usize, factors: v128, weight: v128): f32 {
  const end = keys + (frame.count << 2);
  const toWords = frame.words.address - keys;
  let highest = f32x4.splat(NO_CUT);
  let own = keys;
  do {
    const front = v128.load(own);
    const back = v128.load(own, 16);
    let frontSums = i32x4.splat(0);
    let backSums = frontSums;
    let other = keys;
    do {
      let key = v128.load32_splat(other);
      let word = v128.load32_splat(other + toWords);
      frontSums = addMatch<Equal>(frontSums, front, key, word);
      backSums = addMatch<Equal>(backSums, back, key, word);
      key = v128.load32_splat(other, 4);
      word = v128.load32_splat(other + toWords, 4);
      frontSums = addMatch<Equal>(frontSums, front, key, word);
      backSums = addMatch<Equal>(backSums, back, key, word);
      key = v128.load32_splat(other, 8);
      word = v128.load32_splat(other + toWords, 8);
      frontSums = addMatch<Equal>(frontSums, front, key, word);
      backSums = addMatch<Equal>(backSums, back, key, word);
      key = v128.load32_splat(other, 12);
      word = v128.load32_splat(other + toWords, 12);
      frontSums = addMatch<Equal>(frontSums, front, key, word);
      backSums = addMatch<Equal>(backSums, back, key, word);
      other += 16;
    } while (other < end);
    const frontResults = isOn<Equal>() ? shareOfSecond(frontSums) : roughGains(frontSums, factors, weight);
    const backResults = isOn<Equal>() ? shareOfSecond(backSums) : roughGains(backSums, factors, weight);
    v128.store(results, frontResults);
    v128.store(results, backResults, 16);
    highest = f32x4.pmax(f32x4.pmax(highest, frontResults), backResults);
    own += 32;
    results += 32;
  } while (own < end);
  return isOn<Equal>() ? 0 : highestSingle(highest);
}
