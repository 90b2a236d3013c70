// Lays the bundles' codes out row by row, which is how a histogram reads them.

import { Booster, Panel } from './booster';

export const WIDEST_PANEL = 64;
/** The buckets of this many bundles fit the first-level cache. */
export const WIDEST_GROUP = 8;

/** Groups are as wide as they may be, in a number that the threads divide. */
function countGroups(width: i32, threads: i32): i32 {
  return min(width, ((width - 1) / (WIDEST_GROUP * threads) + 1) * threads);
}

function planGroups(booster: Booster, panel: Panel, threads: i32): void {
  panel.firstGroup = booster.groupCount;
  panel.groupCount = countGroups(panel.width, threads);
  for (let left = panel.groupCount, taken = 0; left > 0; left--) {
    const group = booster.groups[booster.groupCount++];
    group.panel = panel;
    group.firstBundle = panel.firstBundle + taken;
    group.width = (panel.width - taken) / left;
    taken += group.width;
  }
}

/**
 * `cells` has a byte for each row and bundle. If they stay in the cache, each group is a panel of its own, so that a
 * thread reads nothing that it does not add.
 */
export function planPanels(booster: Booster, threads: i32, cells: usize, staysInCache: bool): void {
  const bundleCount = booster.bundleCount;
  const count = staysInCache ? countGroups(bundleCount, threads) : (bundleCount - 1) / WIDEST_PANEL + 1;
  booster.panelCount = count;
  booster.groupCount = 0;
  for (let index = 0, first = 0; index < count; index++) {
    const panel = booster.panels[index];
    panel.firstBundle = first;
    panel.width = (bundleCount - first) / (count - index);
    panel.cells = cells + (first as usize) * booster.paddedRows;
    planGroups(booster, panel, (threads - 1) / count + 1);
    first += panel.width;
  }
}

const ROWS_AT_ONCE = 256;

export function interleaveRows(booster: Booster, firstRow: i32, endRow: i32): void {
  for (let index = 0; index < booster.panelCount; index++) {
    const panel = booster.panels[index];
    const width = panel.width as usize;
    for (let start = firstRow; start < endRow; start += ROWS_AT_ONCE) {
      const end = min(start + ROWS_AT_ONCE, endRow);
      for (let place = 0; place < panel.width; place++) {
        const codes = booster.bundles[panel.firstBundle + place].codes;
        for (let row = start, cell = panel.cells + start * width + place; row < end; row++, cell += width) {
          store<u8>(cell, codes[row]);
        }
      }
    }
  }
}
