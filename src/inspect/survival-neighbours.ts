// Under `keepTargets`, a forest's survival curve for a row is Kaplan and Meier's, of the training rows that share its
// leaves. Each tree gives one unit of weight to the rows of its leaf.

import { bisectRight } from 'd3-array';
import type { Steps } from '../core/steps.js';
import type { EncodedRows } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { stageColumns } from '../kernel/columns.js';
import { slabsOf } from '../kernel/ranges.js';
import { type Work, withRegion } from '../kernel/work.js';
import { findLeaves } from '../learn/keep-targets.js';
import { type KeptTargets, numberLeaves } from '../model/kept-targets.js';
import { packForest } from '../model/predict/packed-forest.js';
import type { ModelState } from '../model/state.js';
import type { CompactArray } from '../model/tree/tree.js';
import type { Context } from '../parallel/context.js';
import { countPredicted } from './row-progress.js';

/**
 * The training rows of one tree's leaves. A row's fate is a place in a tally: twice the number of the model's times that
 * it outlived, plus 1 if it had its event by the next.
 */
interface Neighbours {
  /** For each leaf and one more, where its run of `fates` starts. */
  readonly starts: Uint32Array;
  readonly fates: Uint32Array;
  /** Beside `fates`: the row's share of its leaf. Null if all rows weigh the same. */
  readonly shares: Float64Array | null;
}

const neighboursOfModels = new WeakMap<KeptTargets, Neighbours[]>();

function listFates({ targets, events }: KeptTargets, times: readonly number[]): Uint32Array {
  const fates = new Uint32Array(targets.length);
  for (let row = 0, passed = 0; row < fates.length; row++) {
    while (times[passed] < targets[row]) passed++;
    fates[row] = passed * 2 + (events?.[row] ? 1 : times[passed] === targets[row] ? 2 : 0);
  }
  return fates;
}

function groupByLeaf(leaves: CompactArray, leafCount: number, ofRows: Uint32Array, weights: CompactArray): Neighbours {
  const starts = new Uint32Array(leafCount + 1);
  for (let row = 0; row < leaves.length; row++) starts[leaves[row]]++;
  for (let leaf = 0; leaf < leafCount; leaf++) starts[leaf + 1] += starts[leaf];
  const totals = new Float64Array(leafCount);
  for (let row = 0; row < weights.length; row++) totals[leaves[row]] += weights[row];
  const fates = new Uint32Array(leaves.length);
  const shares = weights.length > 0 ? new Float64Array(leaves.length) : null;
  for (let row = 0; row < leaves.length; row++) {
    const place = --starts[leaves[row]];
    fates[place] = ofRows[row];
    if (shares) shares[place] = weights[row] / totals[leaves[row]];
  }
  return { starts, fates, shares };
}

function* listNeighbours({ trees }: ModelState, kept: KeptTargets, times: readonly number[]): Steps<Neighbours[]> {
  const fates = listFates(kept, times);
  const neighbours: Neighbours[] = [];
  for (const [position, { samples }] of trees.entries()) {
    neighbours.push(groupByLeaf(kept.leaves[position], samples.length, fates, kept.weights));
    yield;
  }
  return neighbours;
}

function addLeaf({ starts, fates, shares }: Neighbours, leaf: number, tally: Float64Array): void {
  const end = starts[leaf + 1];
  const even = 1 / (end - starts[leaf]);
  for (let place = starts[leaf]; place < end; place++) tally[fates[place]] += shares ? shares[place] : even;
}

/** Writes the chance of outliving each number of the model's times, up to `last`, and clears the tally. */
function traceCurve(tally: Float64Array, last: number, chances: Float64Array): void {
  // Summing from the end leaves exactly nothing where no row is left.
  let outliving = 0;
  for (let fate = last * 2; fate < tally.length; fate++) outliving += tally[fate];
  for (let step = last; step > 0; step--) {
    const events = tally[step * 2 - 1];
    chances[step] = events > 0 ? outliving / (outliving + events) : 1;
    outliving += events + tally[step * 2 - 2];
  }
  chances[0] = 1;
  for (let step = 1, chance = 1; step <= last; step++) chances[step] = chance *= chances[step];
  tally.fill(0);
}

/** `eventTimes` are those at which the model's curves step, and `times` those that were asked for. */
export function* predictByNeighbours(
  { engine, region: outer, report }: Context,
  state: ModelState,
  { rowCount, columns: cells }: EncodedRows,
  eventTimes: readonly number[],
  times: readonly number[],
): Work<number[][]> {
  const kept = state.kept as KeptTargets;
  const neighbours = neighboursOfModels.get(kept) ?? (yield* listNeighbours(state, kept, eventTimes));
  neighboursOfModels.set(kept, neighbours);
  const steps = times.map((time) => bisectRight(eventTimes, time));
  const last = steps.reduce((most, step) => Math.max(most, step));
  const tally = new Float64Array(eventTimes.length * 2 + 2);
  const chances = new Float64Array(last + 1);
  // A copy of this holds floats from the start, where a mapped array would begin with integers and be converted.
  const blank = times.map(() => 0.5);
  const curves = new Array<number[]>(rowCount);
  const { features } = state.schema;
  const forest = yield* packForest(engine, outer, numberLeaves(state));
  const bytesPerRow = features.length * 8 + neighbours.length * 4;
  const addRows = countPredicted(rowCount, report);
  for (const slab of slabsOf(rowCount, bytesPerRow)) {
    yield* withRegion(engine, function* (region) {
      const size = slab.end - slab.start;
      yield { claimedBytes: size * bytesPerRow };
      const columns = yield* stageColumns(engine, region, features, cells, slab);
      const output = region.allocate(size * neighbours.length * 4);
      yield* findLeaves(state, { forest, columns, output, stride: size }, size);
      const leaves = new Uint32Array(engine.memory.buffer, output, size * neighbours.length);
      const traceRows = (start: number, end: number): void => {
        for (let row = start; row < end; row++) {
          for (let tree = 0; tree < neighbours.length; tree++)
            addLeaf(neighbours[tree], leaves[tree * size + row], tally);
          traceCurve(tally, last, chances);
          const curve = blank.slice();
          for (let place = 0; place < steps.length; place++) curve[place] = chances[steps[place]];
          curves[slab.start + row] = curve;
        }
        addRows(end - start);
      };
      yield* inSlices(size, traceRows, tally.length + neighbours.length * 16);
    });
  }
  return curves;
}
