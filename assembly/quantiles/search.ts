// A row's quantile is the lowest training target at which its leaves' shares add up to that much of the trees.
//
// The range of ranks is halved until one is left. Each leaf keeps a window on its members within that range, and drops
// out once the window is empty, so the cost follows the logarithm of a leaf's size and nothing is merged or sorted.

import { Column } from '../columns/column';
import { copyRecord, Records, Span } from '../core/span';
import { Forest } from '../predict/forest';
import { predictionScratchBytes } from '../predict/predict';
import { findLeaves, Members } from './leaves';

/** A sum of shares that misses a quantile by no more than this part of it has only been rounded. */
const ROUNDING: f64 = 1e-11;

@unmanaged
class QuantileForest {
  forest: Forest;
  members: Records<Members>;
  /** Ascending. */
  targets: Span<f64>;
  rowCount: i32;
}

/** Places among one leaf's members. */
@unmanaged
class Window {
  ranks: Span<i32>;
  shares: Span<f64>;
  size: i32;
  start: i32;
  cut: i32;
  end: i32;
}

function shareBefore(window: Window, place: i32): f64 {
  if (window.shares.address === 0) return (place as f64) / (window.size as f64);
  return place === 0 ? 0 : window.shares[place - 1];
}

function openWindow(window: Window, members: Members, leaf: i32): void {
  const first = members.starts[leaf];
  window.ranks = members.ranks.from(first);
  window.shares = members.shares.address === 0 ? members.shares : members.shares.from(first);
  window.size = members.starts[leaf + 1] - first;
  window.start = 0;
  window.end = window.size;
}

/** The first place whose rank is above `rank`. */
function findCut(window: Window, rank: i32): i32 {
  let place = window.start;
  for (let left = window.end - place; left > 1; left -= left >> 1) {
    place += select<i32>(left >> 1, 0, window.ranks[place + (left >> 1)] <= rank);
  }
  return place + i32(window.ranks[place] <= rank);
}

function findRank(windows: Records<Window>, count: i32, needed: f64, rowCount: i32): i32 {
  let lowest = 0;
  let settled: f64 = 0;
  for (let highest = rowCount - 1; lowest < highest; ) {
    const middle = (lowest + highest) >> 1;
    let reached = settled;
    for (let index = 0; index < count; index++) {
      const window = windows[index];
      const cut = inline.always(findCut(window, middle));
      window.cut = cut;
      reached += inline.always(shareBefore(window, cut));
    }
    const isEnough = reached >= needed && reached > 0;
    if (isEnough) highest = middle;
    else lowest = middle + 1;
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const window = windows[index];
      if (isEnough) window.end = window.cut;
      else window.start = window.cut;
      const start = window.start;
      const isEmpty = i32(start === window.end);
      settled += inline.always(shareBefore(window, start)) * isEmpty;
      copyRecord<Window>(windows[kept], window);
      kept += isEmpty ^ 1;
    }
    count = kept;
  }
  return lowest;
}

function listBytes(forest: Forest, rowCount: i32): f64 {
  return ceil(((forest.treeCount as f64) * ((offsetof<Window>() as f64) + (rowCount as f64) * 4)) / 64) * 64;
}

export function quantileScratchBytes(source: QuantileForest, rowCount: i32): f64 {
  return listBytes(source.forest, rowCount) + predictionScratchBytes(source.forest, rowCount);
}

/** `answers` receives a run for each row, beside `quantiles`. */
export function predictQuantiles(
  source: QuantileForest,
  columns: Records<Column>,
  firstRow: i32,
  rowCount: i32,
  quantiles: Span<f64>,
  quantileCount: i32,
  answers: Span<f64>,
  scratch: usize,
): void {
  const treeCount = source.forest.treeCount;
  const windows = changetype<Records<Window>>(scratch);
  const leaves = changetype<Span<i32>>(windows[treeCount]);
  findLeaves(
    source.forest,
    columns,
    firstRow,
    rowCount,
    leaves,
    rowCount,
    scratch + (listBytes(source.forest, rowCount) as usize),
  );
  for (let row = 0; row < rowCount; row++) {
    for (let index = 0; index < quantileCount; index++) {
      for (let tree = 0; tree < treeCount; tree++)
        openWindow(windows[tree], source.members[tree], leaves[tree * rowCount + row]);
      const needed = quantiles[index] * treeCount * (1 - ROUNDING);
      answers[row * quantileCount + index] = source.targets[findRank(windows, treeCount, needed, source.rowCount)];
    }
  }
}
