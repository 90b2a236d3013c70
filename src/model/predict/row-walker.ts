// Sends rows down the trees one at a time, as `predictOne` does, which needs far less code than batch-walker.ts.

import type { NumberArray } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { createDeriver } from '../../features/derive-rows.js';
import { cachedForest } from './forest-cache.js';
import { bindRow } from './predict-record.js';
import type { Walker } from './walker.js';

export const ROW_WALKER: Walker = {
  cacheForest: cachedForest,
  *predictColumns(engine, forest, { rowCount, columns, texts = [] }, onRows) {
    // Packing a large forest takes several turns.
    yield* cachedForest(engine, forest);
    const cells = new Float64Array(columns.length);
    const values = new Float64Array(forest.schema.features.length);
    const derive = createDeriver(forest.schema, cells);
    const findTotals = bindRow(forest, values);
    const walkRows = (start: number, end: number): void => {
      for (let row = start; row < end; row++) {
        for (let column = 0; column < cells.length; column++) cells[column] = (columns[column] as NumberArray)[row];
        derive(
          values,
          texts.map((text) => text?.texts[text.codes[row] - 1] ?? ''),
        );
        onRows(findTotals(), row, 1);
      }
    };
    yield* inSlices(rowCount, walkRows, forest.trees.length + values.length);
  },
};
