import type { Steps } from '../core/steps.js';

/** A millisecond or two of work at the cost of a hash look-up per cell. */
const CELLS_PER_STEP = 1 << 16;
/**
 * A loop that V8 has yet to optimise boxes its numbers, and during a collection each 64 KiB of boxes costs 5 ms of
 * marking. So a step is made of shorter slices, and ends early if they have taken long.
 */
export const CELLS_PER_SLICE = 1 << 11;
const STEP_MILLISECONDS = 2;

/** The cost, in cells, of making or comparing a text, and of trying patterns on one. */
export const TEXT_COST = 8;
export const PARSE_COST = 64;
/** The cost of one call, which is all that a very short column costs. */
const CALL_COST = 64;

// These last across calls, so that many short columns make one step. They decide only when to pause, never a result.
let cellsSincePause = 0;
let stepStart = 0;

/** Runs `work` over consecutive ranges of rows. Hot loops live in `work`, since engines optimise generators poorly. */
export function* inSlices(rowCount: number, work: (start: number, end: number) => void, cellsPerRow = 1): Steps<void> {
  const size = Math.ceil(CELLS_PER_SLICE / Math.max(1, cellsPerRow));
  for (let start = 0; start < rowCount; start += size) {
    const end = Math.min(rowCount, start + size);
    work(start, end);
    cellsSincePause += (end - start) * cellsPerRow + CALL_COST;
    if (cellsSincePause >= CELLS_PER_STEP || performance.now() > stepStart + STEP_MILLISECONDS) {
      cellsSincePause = 0;
      yield;
      stepStart = performance.now();
    }
  }
}

/** Carries a number through the slices. Within each it is a local variable, which an optimised loop does not box. */
export function* foldSlices(
  rowCount: number,
  fold: (carried: number, start: number, end: number) => number,
  carried = 0,
): Steps<number> {
  yield* inSlices(rowCount, (start, end) => {
    carried = fold(carried, start, end);
  });
  return carried;
}
