// From the masks of a tree's tests to the number of each row's leaf, and on to the rows' sums.

import { Span } from '../../core/span';
import { Block } from './block';
import { BLOCK_ROWS, FIRST_BOUNDARY, Fork, MASK_BYTES, SlicedTree } from './forest';
import { fillMask, storeMask } from './masks';

/** A row is past a split's left side if it is past the whole split, or has reached the split and goes right. */
export function maskBoundaries(block: Block, tree: SlicedTree): void {
  const tests = block.tests;
  const boundaries = block.boundaries;
  const offsetMask = block.offsetMask;
  const last = changetype<usize>(tree.forks[tree.forkCount]);
  for (let address = changetype<usize>(tree.forks); address < last; address += offsetof<Fork>()) {
    const fork = changetype<Fork>(address);
    const first = boundaries + ((fork.first as usize) << 3);
    const end = boundaries + ((fork.end as usize) << 3);
    let test = tests + (fork.test & offsetMask);
    let middle = boundaries + ((fork.middle as usize) << 3);
    const reachFirst = v128.load(first);
    const passFirst = v128.load(end);
    const rightFirst = v128.or(v128.and(reachFirst, v128.load(test)), passFirst);
    v128.store(middle, rightFirst);
    const reachSecond = v128.load(first, 16);
    const passSecond = v128.load(end, 16);
    const rightSecond = v128.or(v128.and(reachSecond, v128.load(test, 16)), passSecond);
    v128.store(middle, rightSecond, 16);
    const reachThird = v128.load(first, 32);
    const passThird = v128.load(end, 32);
    const rightThird = v128.or(v128.and(reachThird, v128.load(test, 32)), passThird);
    v128.store(middle, rightThird, 32);
    const reachFourth = v128.load(first, 48);
    const passFourth = v128.load(end, 48);
    const rightFourth = v128.or(v128.and(reachFourth, v128.load(test, 48)), passFourth);
    v128.store(middle, rightFourth, 48);
    test = tests + (fork.leftTest & offsetMask);
    middle = boundaries + ((fork.leftMiddle as usize) << 3);
    v128.store(middle, v128.or(v128.and(reachFirst, v128.load(test)), rightFirst));
    v128.store(middle, v128.or(v128.and(reachSecond, v128.load(test, 16)), rightSecond), 16);
    v128.store(middle, v128.or(v128.and(reachThird, v128.load(test, 32)), rightThird), 32);
    v128.store(middle, v128.or(v128.and(reachFourth, v128.load(test, 48)), rightFourth), 48);
    test = tests + (fork.rightTest & offsetMask);
    middle = boundaries + ((fork.rightMiddle as usize) << 3);
    v128.store(middle, v128.or(v128.and(rightFirst, v128.load(test)), passFirst));
    v128.store(middle, v128.or(v128.and(rightSecond, v128.load(test, 16)), passSecond), 16);
    v128.store(middle, v128.or(v128.and(rightThird, v128.load(test, 32)), passThird), 32);
    v128.store(middle, v128.or(v128.and(rightFourth, v128.load(test, 48)), passFourth), 48);
  }
}

/** Bit `k` of a row's number changes at each multiple of 2^k that the row is past. Numbers count from `firstLeaf`. */
export function countBoundaries(block: Block, firstLeaf: i32, boundaryCount: i32): void {
  const start = block.boundaries + (FIRST_BOUNDARY + firstLeaf) * MASK_BYTES;
  const last = start + boundaryCount * MASK_BYTES;
  let first = i32x4.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (let step: usize = MASK_BYTES << 7, plane = block.planes + 7 * MASK_BYTES; step >= 64; step >>= 1) {
    for (let mask = start + step; mask <= last; mask += step << 1) {
      first = v128.xor(first, v128.load(mask));
      second = v128.xor(second, v128.load(mask, 16));
      third = v128.xor(third, v128.load(mask, 32));
      fourth = v128.xor(fourth, v128.load(mask, 48));
    }
    storeMask(plane, first, second, third, fourth);
    plane -= MASK_BYTES;
  }
}

/** In a symmetric tree, each level's test is one bit of the number. */
export function copyLevels(block: Block, tree: SlicedTree): void {
  const depth = tree.levelCount;
  for (let bit = 0, plane = block.planes; bit < 8; bit++, plane += MASK_BYTES) {
    if (bit >= depth) fillMask(plane, 0);
    else {
      const test = block.tests + (tree.levels[depth - 1 - bit].test & block.offsetMask);
      storeMask(plane, v128.load(test), v128.load(test, 16), v128.load(test, 32), v128.load(test, 48));
    }
  }
}

/** Turns eight masks into a byte for each row, by swapping ever smaller squares of bits across the diagonal. */
export function transposePlanes(planes: usize, count: i32, leaves: usize): void {
  const halves = i8x16.splat(0x0f);
  const pairs = i8x16.splat(0x33);
  const singles = i8x16.splat(0x55);
  for (let source = planes, target = leaves; target < leaves + count; source += 16, target += 128) {
    let first = v128.load(source);
    let second = v128.load(source, MASK_BYTES);
    let third = v128.load(source, MASK_BYTES * 2);
    let fourth = v128.load(source, MASK_BYTES * 3);
    let fifth = v128.load(source, MASK_BYTES * 4);
    let sixth = v128.load(source, MASK_BYTES * 5);
    let seventh = v128.load(source, MASK_BYTES * 6);
    let eighth = v128.load(source, MASK_BYTES * 7);
    let swapped = v128.and(v128.xor(i64x2.shr_u(first, 4), fifth), halves);
    first = v128.xor(first, i64x2.shl(swapped, 4));
    fifth = v128.xor(fifth, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(second, 4), sixth), halves);
    second = v128.xor(second, i64x2.shl(swapped, 4));
    sixth = v128.xor(sixth, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(third, 4), seventh), halves);
    third = v128.xor(third, i64x2.shl(swapped, 4));
    seventh = v128.xor(seventh, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(fourth, 4), eighth), halves);
    fourth = v128.xor(fourth, i64x2.shl(swapped, 4));
    eighth = v128.xor(eighth, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(first, 2), third), pairs);
    first = v128.xor(first, i64x2.shl(swapped, 2));
    third = v128.xor(third, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(second, 2), fourth), pairs);
    second = v128.xor(second, i64x2.shl(swapped, 2));
    fourth = v128.xor(fourth, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(fifth, 2), seventh), pairs);
    fifth = v128.xor(fifth, i64x2.shl(swapped, 2));
    seventh = v128.xor(seventh, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(sixth, 2), eighth), pairs);
    sixth = v128.xor(sixth, i64x2.shl(swapped, 2));
    eighth = v128.xor(eighth, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(first, 1), second), singles);
    first = v128.xor(first, i64x2.shl(swapped, 1));
    second = v128.xor(second, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(third, 1), fourth), singles);
    third = v128.xor(third, i64x2.shl(swapped, 1));
    fourth = v128.xor(fourth, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(fifth, 1), sixth), singles);
    fifth = v128.xor(fifth, i64x2.shl(swapped, 1));
    sixth = v128.xor(sixth, swapped);
    swapped = v128.and(v128.xor(i64x2.shr_u(seventh, 1), eighth), singles);
    seventh = v128.xor(seventh, i64x2.shl(swapped, 1));
    eighth = v128.xor(eighth, swapped);
    v128.store(target, first);
    v128.store(target, second, 16);
    v128.store(target, third, 32);
    v128.store(target, fourth, 48);
    v128.store(target, fifth, 64);
    v128.store(target, sixth, 80);
    v128.store(target, seventh, 96);
    v128.store(target, eighth, 112);
  }
}

/** Loads limit the speed, so two rows' leaves come in one. */
function addPair(sums: v128, values: Span<f64>, leaves: u32): v128 {
  const first = v128.load64_zero(values.addressOf(leaves & 0xff));
  return f64x2.add(sums, v128.load64_lane(values.addressOf(leaves >> 8), first, 1));
}

/** Adds the leaves of four trees, in their order, to the sums of four rows at a time. */
export function addLeafValues(block: Block, count: i32, sums: Span<f64>): void {
  const first = block.leafValues[0];
  const second = block.leafValues[1];
  const third = block.leafValues[2];
  const fourth = block.leafValues[3];
  for (let leaf = block.leaves, sum = sums.address, end = leaf + count; leaf < end; leaf += 4, sum += 32) {
    let front = v128.load(sum);
    let pair: u32 = load<u16>(leaf);
    front = inline.always(addPair(front, first, pair));
    pair = load<u16>(leaf, BLOCK_ROWS);
    front = inline.always(addPair(front, second, pair));
    pair = load<u16>(leaf, BLOCK_ROWS * 2);
    front = inline.always(addPair(front, third, pair));
    pair = load<u16>(leaf, BLOCK_ROWS * 3);
    front = inline.always(addPair(front, fourth, pair));
    v128.store(sum, front);
    let back = v128.load(sum, 16);
    pair = load<u16>(leaf, 2);
    back = inline.always(addPair(back, first, pair));
    pair = load<u16>(leaf, BLOCK_ROWS + 2);
    back = inline.always(addPair(back, second, pair));
    pair = load<u16>(leaf, BLOCK_ROWS * 2 + 2);
    back = inline.always(addPair(back, third, pair));
    pair = load<u16>(leaf, BLOCK_ROWS * 3 + 2);
    back = inline.always(addPair(back, fourth, pair));
    v128.store(sum, back, 16);
  }
}
