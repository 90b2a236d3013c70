// Walks many (row, tree) pairs to their leaves together. Each pass takes every walker one step, four to a vector, and
// some passes drop those that have stopped. Walkers do not depend on each other and no step branches, so their cache
// misses overlap.

import { storeChosen } from '../core/compress';
import { Off, On } from '../core/flag';
import { Span } from '../core/span';
import { chooseFourChildren, PackedNode, PROBE_BYTES, readFourNodes, stepThroughList, TESTS_LIST } from './route';

export const WALKERS = 256;
/** Each list of the walk is this far from the last, so that one pointer reaches them all. */
const LIST_BYTES: usize = WALKERS * 4 + 64;
const ROWS = LIST_BYTES;
const NUMBERS = LIST_BYTES * 2;
const STOPPED = LIST_BYTES * 3;
const PROBES = LIST_BYTES * 5;
export const WALK_BYTES = PROBES + (WALKERS / 4) * PROBE_BYTES;

/** Before the first walkers that set out from a root are dropped. */
export const FIRST_STEPS = 7;
const LATER_STEPS = 2;

/** `number` is where the walker's leaf goes in the list of leaves. */
export function placeWalker(walk: usize, index: i32, node: PackedNode, row: usize, number: i32): void {
  const walker = walk + (index << 2);
  store<usize>(walker, changetype<usize>(node));
  store<usize>(walker, row, ROWS);
  store<i32>(walker, number, NUMBERS);
}

/** `placeWalker` for four neighbouring rows, which are numbered as they are placed. */
export function placeFourWalkers(walk: usize, index: i32, nodes: v128, rows: v128, numbers: v128): void {
  const walker = walk + (index << 2);
  v128.store(walker, nodes);
  v128.store(walker, rows, ROWS);
  v128.store(walker, numbers, NUMBERS);
}

/** Places the chosen ones of four walkers from `walker` on, and returns their end. */
export function placeChosenWalkers(
  walker: usize,
  nodes: v128,
  rows: v128,
  numbers: v128,
  choice: i32,
  shuffles: usize,
): usize {
  storeChosen(walker + ROWS, rows, choice, shuffles);
  storeChosen(walker + NUMBERS, numbers, choice, shuffles);
  return storeChosen(walker, nodes, choice, shuffles);
}

/** Fills the last vector with copies of the first walker. */
function pad(walk: usize, end: usize): void {
  v128.store(end, v128.load32_splat(walk));
  v128.store(end, v128.load32_splat(walk, ROWS), ROWS);
}

/** A loop for each half of a step keeps the chains of dependent loads short, so more of them are in flight. */
function readNodes(walk: usize, end: usize, offsetMask: v128): void {
  for (let walker = walk, probe = walk + PROBES; walker < end; walker += 16, probe += PROBE_BYTES) {
    inline.always(readFourNodes(walker, v128.load(walker, ROWS), offsetMask, probe));
  }
}

function stepAll<WithMasks>(walk: usize, end: usize, offsetMask: v128): void {
  readNodes(walk, end, offsetMask);
  for (let walker = walk, probe = walk + PROBES; walker < end; walker += 16, probe += PROBE_BYTES) {
    v128.store(walker, inline.always(chooseFourChildren<WithMasks>(probe)));
  }
}

/** Moves the walkers that stay where they were to the list at `stopped`, and returns the end of the others. */
function stepAndDrop<WithMasks>(walk: usize, end: usize, offsetMask: v128, stopped: usize, shuffles: usize): usize {
  readNodes(walk, end, offsetMask);
  let probe = walk + PROBES;
  let kept = walk;
  let walker = walk;
  do {
    const rows = v128.load(walker, ROWS);
    const numbers = v128.load(walker, NUMBERS);
    const nodes = inline.always(chooseFourChildren<WithMasks>(probe));
    probe += PROBE_BYTES;
    const stays = i32x4.bitmask(i32x4.eq(nodes, v128.load(walker)));
    const moves = ~stays & ((1 << min<u32>((end - walker) >> 2, 4)) - 1);
    storeChosen(stopped + LIST_BYTES, numbers, moves ^ 15, shuffles);
    stopped = storeChosen(stopped, nodes, moves ^ 15, shuffles);
    kept = inline.always(placeChosenWalkers(kept, nodes, rows, numbers, moves, shuffles));
    walker += 16;
  } while (walker < end);
  return kept;
}

function walkUntilStopped<WithMasks>(
  walk: usize,
  count: i32,
  firstSteps: i32,
  offsetMask: v128,
  shuffles: usize,
): void {
  const start = walk + (count << 2);
  for (let end = start, steps = firstSteps; end > walk; steps = LATER_STEPS) {
    pad(walk, end);
    for (let step = 0; step < steps; step++) stepAll<WithMasks>(walk, end, offsetMask);
    end = stepAndDrop<WithMasks>(walk, end, offsetMask, walk + STOPPED + (start - end), shuffles);
  }
}

/**
 * Notes the leaves that stopped walkers are at, and takes the others through lists for as long as they meet them.
 * Returns how many walk on.
 */
function leaveOrStep(walk: usize, count: i32, rows: Span<usize>, leaves: Span<PackedNode>): i32 {
  let walking = 0;
  for (let end = walk + (count << 2), kept = walk; end > walk; end = kept, kept = walk) {
    for (let walker = walk; walker < end; walker += 4) {
      const node = changetype<PackedNode>(load<usize>(walker, STOPPED));
      const number = load<i32>(walker, STOPPED + LIST_BYTES);
      leaves[number] = node;
      if (node.cell !== TESTS_LIST) continue;
      const row = rows[number];
      const child = inline.always(stepThroughList(node, row));
      placeWalker(walk, walking, child, row, number);
      if (isDefined(COMPACT)) walking++;
      else {
        leaves[number] = child;
        walking += i32(child.cell > TESTS_LIST);
        store<usize>(kept, changetype<usize>(child), STOPPED);
        store<i32>(kept, number, STOPPED + LIST_BYTES);
        kept += u32(child.cell === TESTS_LIST) << 2;
      }
    }
  }
  return walking;
}

/** `rows` gives the row of each walker by its number. */
export function walkToLeaves(
  walk: usize,
  count: i32,
  rows: Span<usize>,
  leaves: Span<PackedNode>,
  withMasks: bool,
  offsetMask: u32,
  shuffles: usize,
  firstSteps: i32,
): void {
  for (let steps = firstSteps; count > 0; steps = 0) {
    if (isDefined(COMPACT) || withMasks) walkUntilStopped<On>(walk, count, steps, i32x4.splat(offsetMask), shuffles);
    else walkUntilStopped<Off>(walk, count, steps, i32x4.splat(offsetMask), shuffles);
    count = leaveOrStep(walk, count, rows, leaves);
  }
}
