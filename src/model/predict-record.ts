import { createRecordEncoder } from '../data/encode-rows.js';
import { Region } from '../kernel/arena.js';
import { localEngine } from '../kernel/local-engine.js';
import { finishWork } from '../kernel/work.js';
import { cachedForest, type Forest } from './packed-forest.js';
import { totalsPerRow } from './totals.js';

/** One buffer serves every model: totals, then values, then the kernel's scratch. */
let buffer: { region: Region; pointer: number; bytes: number } | undefined;
let floats = new Float64Array(0);

function reserve(bytes: number): number {
  const engine = localEngine();
  if (!buffer || buffer.bytes < bytes) {
    const region = new Region(engine.arena);
    const pointer = region.allocate(bytes);
    buffer?.region.release();
    buffer = { region, pointer, bytes };
    floats = new Float64Array(0);
  }
  // Growing the memory empties old views.
  if (floats.length === 0) floats = new Float64Array(engine.memory.buffer, buffer.pointer, buffer.bytes / 8);
  return buffer.pointer;
}

/** Gives a function from a record to its totals, which are valid until the next prediction. */
export function createRecordPredictor(forest: Forest): (record: object) => Float64Array {
  const { schema, settings } = forest;
  const engine = localEngine();
  const encode = createRecordEncoder(schema, settings.unknownCategory);
  const values = new Float64Array(schema.features.length);
  const width = totalsPerRow(schema);
  const scratchOffset = (width + values.length) * 8;
  let cached = finishWork(engine, cachedForest(engine, forest));
  const bytes = scratchOffset + engine.exports.predictionScratchBytes(cached.pointer, 1);
  return (record) => {
    encode(record, values);
    // Reserving may evict a forest, and packing may grow the memory, so it is done on both sides.
    reserve(bytes);
    if (cached.pointer === 0) cached = finishWork(engine, cachedForest(engine, forest));
    cached.wasUsed = true;
    const pointer = reserve(bytes);
    floats.set(values, width);
    engine.exports.predictRow(cached.pointer, pointer + width * 8, pointer, pointer + scratchOffset);
    return floats;
  };
}
