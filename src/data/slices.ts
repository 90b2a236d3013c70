import type { Steps } from '../core/steps.js';

/** A millisecond or two of work at the cost of a hash look-up per cell. */
const CELLS_PER_STEP = 1 << 16;

/** The cost, in cells, of making or comparing a text, and of trying patterns on one. */
export const TEXT_COST = 8;
export const PARSE_COST = 64;
/** Of a call and what leads to it, which is all that a very short column costs. */
const CALL_COST = 64;

// Counted across calls, so that many short columns make one step. It decides only when to pause, never a result.
let cellsSincePause = 0;

/** Runs `work` over consecutive ranges of rows. Hot loops live in `work`, since engines optimise generators poorly. */
export function* inSlices(rowCount: number, work: (start: number, end: number) => void, cellsPerRow = 1): Steps<void> {
  const size = Math.ceil(CELLS_PER_STEP / Math.max(1, cellsPerRow));
  for (let start = 0; start < rowCount; start += size) {
    const end = Math.min(rowCount, start + size);
    work(start, end);
    cellsSincePause += (end - start) * cellsPerRow + CALL_COST;
    if (cellsSincePause >= CELLS_PER_STEP) {
      cellsSincePause = 0;
      yield;
    }
  }
}
