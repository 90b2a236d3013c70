// Summarises the training data for `checkData`, and sketches its rows, in one pass over the cells.

import { range } from 'd3-array';
import { PROFILED_ROWS, SUMMARY_LENGTH } from '../core/kernel-constants.generated.js';
import type { Feature, TrainingData } from '../data/schema.js';
import { isSparse } from '../data/sparse-cells.js';
import { columnsOf, sourcesOf } from '../features/columns.js';
import type { Region } from '../kernel/arena.js';
import { type Work, withRegion } from '../kernel/work.js';
import { copyFrozen } from '../model/format/copy-frozen.js';
import { type ColumnProfile, readProfile } from '../model/profile.js';
import type { ModelState } from '../model/state.js';
import type { Context } from '../parallel/context.js';
import { loadExtension } from './extensions/node-load.js';
import { RowHashes, withSketch } from './row-sketch.js';
import { visitCells } from './visit-cells.js';

const CATEGORY_BINS = 19;
/** A rarer category gets no bin, since its count in the sample is mostly chance. */
const LEAST_CATEGORY_SHARE = 0.01;
/** A column's summary is about 150 bytes of the file. */
const MOST_COLUMNS = 1000;

/** Fills `sizes`, and lists the codes that are common enough for a bin. */
function countCodes(sample: Float64Array, sizes: Uint16Array): number[] {
  const least = Math.ceil(sample.length * LEAST_CATEGORY_SHARE);
  const common: number[] = [];
  for (let place = 0; place < sample.length; place++) {
    const code = sample[place] | 0;
    if (++sizes[code] === least && code > 0) common.push(code);
  }
  return common;
}

/** Free text has no categories, so its bins tell only whether it is missing. */
function profileCodes({ name, categories }: Feature, sample: Float64Array): ColumnProfile {
  const sizes = new Uint16Array((categories?.length ?? 0) + 2);
  const common = countCodes(categories ? sample : sample.map(Math.sign), sizes);
  const codes = (categories ? common : [])
    .sort((left, right) => sizes[right] - sizes[left])
    .slice(0, CATEGORY_BINS)
    .sort((left, right) => left - right);
  const counts = [sizes[0], ...codes.map((code) => sizes[code])];
  return { name, codes, counts: [...counts, counts.reduce((rest, count) => rest - count, sample.length)] };
}

/** `earlier` is the range of a warm start's first trees. */
function profileNumbers(
  name: string,
  summary: Float64Array,
  edgeCount: number,
  earlier?: ColumnProfile,
): ColumnProfile {
  const low = Math.min(summary[0], earlier?.range?.[0] ?? Infinity);
  const high = Math.max(summary[1], earlier?.range?.[1] ?? -Infinity);
  const edges: number[] = [];
  const counts: number[] = [];
  for (let place = 0; place < edgeCount * 2 + 2; place++) (place < edgeCount ? edges : counts).push(summary[2 + place]);
  return low <= high ? { name, range: [low, high], edges, counts } : { name, edges, counts };
}

/** Of very wide data, only the columns that the trees test most often. */
function chooseColumns({ schema, trees }: ModelState): Set<number> | undefined {
  const { length } = columnsOf(schema);
  if (length <= MOST_COLUMNS) return undefined;
  const splits = new Uint32Array(length);
  const tested: number[] = [];
  for (const { features } of trees) {
    for (const feature of features) {
      for (const source of sourcesOf(schema, feature)) if (splits[source]++ === 0) tested.push(source);
    }
  }
  tested.sort((left, right) => splits[right] - splits[left] || left - right);
  const untested = range(MOST_COLUMNS).filter((column) => splits[column] === 0);
  return new Set([...tested, ...untested].slice(0, MOST_COLUMNS));
}

function* describeData(
  engine: Context['engine'],
  region: Region,
  state: ModelState,
  source: TrainingData,
  earlier?: ModelState,
): Work<ModelState> {
  const { exports, memory } = engine;
  const { rowCount, schema } = source;
  const [chosen, earlierColumns] = [chooseColumns(state), readProfile(earlier?.profile)];
  const sampleCount = Math.min(rowCount, PROFILED_ROWS);
  const sample = region.allocate((sampleCount + 4) * 8);
  const scratch = region.allocate(exports.sortScratchBytes(sampleCount * 2));
  const summary = region.allocate(SUMMARY_LENGTH * 8);
  const hashes = state.output.task === 'anomaly-detection' ? undefined : new RowHashes(engine, region, rowCount);

  function profileColumn(feature: Feature): ColumnProfile {
    const { name, categories, isText } = feature;
    if (categories || isText) return profileCodes(feature, viewSample());
    const edgeCount = exports.summarizeSample(sample, sampleCount, scratch, summary);
    const numbers = new Float64Array(memory.buffer, summary, SUMMARY_LENGTH);
    return profileNumbers(name, numbers, edgeCount, earlierColumns.get(name));
  }

  const viewSample = (): Float64Array => new Float64Array(memory.buffer, sample, sampleCount);
  const profiles: ColumnProfile[] = [];
  const isProfiled = (index: number): boolean => index < schema.features.length && chosen?.has(index) !== false;
  yield* visitCells(
    engine,
    region,
    hashes ? source : { ...source, targets: undefined },
    (index, values, bytes, start, end, rows) => {
      hashes?.add(index, values, bytes, start, end, rows);
      if (rows || !isProfiled(index)) return;
      exports.sampleCells(values, bytes, start, end, rowCount, sample, summary);
      if (end === rowCount) profiles[index] = profileColumn(schema.features[index]);
    },
  );

  if (source.columns.some(isSparse)) {
    const { sampleSparse } = yield* loadExtension('refits');
    yield* sampleSparse({ engine, region }, source, { sample, summary }, isProfiled, (index) => {
      profiles[index] = profileColumn(schema.features[index]);
    });
  }
  yield;
  const profile = profiles.filter(Boolean);
  return { ...(hashes ? withSketch(state, hashes, earlier) : state), profile };
}

/** Adds what a model says of its fit, and no prediction depends on. `source` holds the model's columns, as the user gave them. */
export function* describeFit(
  { engine }: Context,
  state: ModelState,
  source: TrainingData,
  metadata: unknown,
  earlier?: ModelState,
): Work<ModelState> {
  return {
    ...(yield* withRegion(engine, (region) => describeData(engine, region, state, source, earlier))),
    ...copyFrozen({ metadata: metadata === undefined ? earlier?.metadata : metadata }, 'metadata'),
  };
}
