import { createFeatureEncoder } from '../../features/derive-rows.js';
import { Region } from '../../kernel/arena.js';
import { localEngine } from '../../kernel/local-engine.js';
import { type Engine, finishWork } from '../../kernel/work.js';
import type { Forest } from '../kind.js';
import { findCachedForest } from './forest-cache.js';
import { totalsPerRow } from './totals.js';
import { walker } from './walker.js';

/** One buffer serves every model: totals, then values, then the kernel's scratch. */
const buffers = new WeakMap<Engine, { region: Region; floats: Float64Array }>();

function reserve(engine: Engine, bytes: number): Float64Array {
  const known = buffers.get(engine);
  // Growing the memory empties old views.
  if (known && known.floats.byteLength >= bytes) return known.floats;
  known?.region.release();
  buffers.delete(engine);
  const region = new Region(engine.arena);
  const pointer = region.allocate(bytes);
  const floats = new Float64Array(engine.memory.buffer, pointer, Math.ceil(bytes / 8));
  buffers.set(engine, { region, floats });
  return floats;
}

/**
 * Gives a function that finds the totals of the row in `values`, which are valid until the next prediction. It keeps
 * nothing of the engine, whose memory may be dropped between calls.
 */
export function bindRow(forest: Forest, values: Float64Array): () => Float64Array {
  const width = totalsPerRow(forest.schema);
  const scratchOffset = (width + values.length) * 8;
  let bytes = 0;
  return () => {
    const engine = localEngine();
    const cached = findCachedForest(engine, forest) ?? finishWork(engine, walker.cacheForest(engine, forest));
    bytes ||= scratchOffset + engine.exports.predictionScratchBytes(cached.pointer, 1, false);
    cached.readers++;
    try {
      const floats = reserve(engine, bytes);
      const pointer = floats.byteOffset;
      floats.set(values, width);
      engine.exports.predictRow(cached.pointer, pointer + width * 8, pointer, pointer + scratchOffset);
      return floats;
    } finally {
      cached.readers--;
    }
  };
}

/** Gives a function from a record to its totals, which are valid until the next prediction. */
export function createRecordPredictor(
  forest: Forest,
  unknownCategory = forest.unknownCategory,
): (record: object) => Float64Array {
  const encode = createFeatureEncoder(forest.schema, unknownCategory);
  const values = new Float64Array(forest.schema.features.length);
  const findTotals = bindRow(forest, values);
  return (record) => {
    encode(record, values);
    return findTotals();
  };
}
