// The binned features of one table. Nothing here depends on the target or the loss, so many fits can share it.
//
// The training rows come first, padded to a multiple of four, and the validation rows follow. Rows are cut into shards
// whose sizes depend on the data alone, so no sum depends on the number of threads.

import { copyRecord, Records, Span } from '../core/span';
import { newRecord, openAllocators } from '../core/workspace';

export const MOST_BINS = 256;
/** A kept histogram stores its bins in fours: four gradients, four Hessians and four counts of rows. */
export const FOUR_BINS_BYTES: usize = 48;
const SHORTEST_SHARD = 4096;
const MOST_SHARDS = 128;

@unmanaged
export class BinnedFeature {
  /** Each row's bin. */
  bins: Span<u8>;
  /** The count includes the bin of missing values. */
  binCount: i32;
  /** Each bin's highest value, or its category's code. */
  edges: Span<f64>;
  isCategorical: i32;
  /** Where the feature's bins start in a node's histogram. */
  offset: usize;
  /** The feature's bin in each of its bundle's tuples. */
  tupleBins: Span<u8>;
  /** The next feature of its bundle, or -1. */
  next: i32;
  /** The bin that most of the tuples have. */
  usualBin: i32;
  /** The other tuples in order of bin, and where each bin's tuples end in that list. */
  unusualTuples: Span<u8>;
  binEnds: Span<u8>;
}

/** Features that share one byte, since at most 256 tuples of their bins occur. */
@unmanaged
export class Bundle {
  codes: Span<u8>;
  firstFeature: i32;
  /** A lone feature has 0, and its codes are its bins. */
  tupleCount: i32;
  /** How many tuples or bins it has. */
  codeCount: i32;
}

/** The codes of some bundles in row-major order. A row of them fits a cache line. */
@unmanaged
export class FeatureBlock {
  rowCodes: usize;
  firstBundle: i32;
  width: i32;
  firstGroup: i32;
  groupCount: i32;
}

/** A few bundles of a block, which one thread searches for a split. */
@unmanaged
export class FeatureGroup {
  block: FeatureBlock;
  firstBundle: i32;
  width: i32;
}

/** The size of a table that is to be binned. */
@unmanaged
export class DatasetShape {
  featureCount: i32;
  trainingCount: i32;
  validationCount: i32;
  /** Unless it is 0, a dataset of the same rows that is binned already, and the index there of each feature. */
  lender: usize;
  lentFeatures: Span<i32>;
}

@unmanaged
export class Dataset extends DatasetShape {
  firstValidationRow: i32;
  rowCount: i32;
  shardRows: i32;
  trainingShards: i32;
  shardCount: i32;

  features: Records<BinnedFeature>;
  featureBuffers: usize;
  bundles: Records<Bundle>;
  bundleCount: i32;
  blocks: Records<FeatureBlock>;
  blockCount: i32;
  groups: Records<FeatureGroup>;
  groupCount: i32;
  /** Whether the blocks are few and short enough to be read from the cache. */
  staysInCache: bool;
  histogramBytes: usize;
  /** It is a `SparseDataset`, whose features have no `bins`, and which has no bundles or blocks. */
  isSparse: bool;

  @inline
  get paddedRows(): i32 {
    return (this.rowCount + 3) & ~3;
  }

  shardStart(shard: i32): i32 {
    if (shard < this.trainingShards) return shard * this.shardRows;
    return this.firstValidationRow + (shard - this.trainingShards) * this.shardRows;
  }

  shardEnd(shard: i32): i32 {
    const end = shard < this.trainingShards ? this.trainingCount : this.rowCount;
    return min(this.shardStart(shard) + this.shardRows, end);
  }
}

/** A feature has three tables of a byte for each bin or tuple. Unless they are lent, its edges and rows' bins follow. */
function featureBytes(dataset: Dataset): f64 {
  return (MOST_BINS * 3 + (dataset.lender ? 0 : MOST_BINS * 8 + ((dataset.paddedRows + 63) & ~63) + 64)) as f64;
}

export function cutShards(dataset: Dataset): void {
  const trainingCount = dataset.trainingCount;
  const validationCount = dataset.validationCount;
  dataset.firstValidationRow = (trainingCount + 3) & ~3;
  dataset.rowCount = dataset.firstValidationRow + validationCount;
  // Shards end on a cache line of every array.
  const shardCount = min(MOST_SHARDS, max(1, trainingCount / SHORTEST_SHARD / 2) * 2);
  dataset.shardRows = (max(trainingCount, min(validationCount, SHORTEST_SHARD)) / shardCount + 64) & ~63;
  dataset.trainingShards = (trainingCount - 1) / dataset.shardRows + 1;
  dataset.shardCount = dataset.trainingShards + (validationCount + dataset.shardRows - 1) / dataset.shardRows;
}

/** Returns the bytes that a dataset takes. It writes only to the first `RECORD_BYTES` of `address`. */
export function layOutDataset(address: usize, shape: DatasetShape): f64 {
  const allocators = openAllocators(address);
  const buffers = allocators[1];
  const dataset = newRecord<Dataset>(allocators[0]);
  copyRecord<DatasetShape>(dataset, shape);
  cutShards(dataset);
  dataset.features = buffers.records<BinnedFeature>(shape.featureCount);
  dataset.bundles = buffers.records<Bundle>(shape.featureCount);
  dataset.blocks = buffers.records<FeatureBlock>(shape.featureCount);
  dataset.groups = buffers.records<FeatureGroup>(shape.featureCount);
  dataset.featureBuffers = buffers.bytes(featureBytes(dataset) * shape.featureCount);
  return buffers.end - (address as f64);
}

/** Makes a dataset at `address`, which has the bytes that `layOutDataset` asked for. */
export function openDataset(address: usize, shape: DatasetShape): void {
  layOutDataset(address, shape);
  const dataset = changetype<Dataset>(address);
  for (let index = 0; index < dataset.featureCount; index++) {
    const feature = dataset.features[index];
    feature.tupleBins = changetype<Span<u8>>(dataset.featureBuffers + index * (featureBytes(dataset) as usize));
    feature.unusualTuples = feature.tupleBins.from(MOST_BINS);
    feature.binEnds = feature.unusualTuples.from(MOST_BINS);
    feature.edges = changetype<Span<f64>>(feature.binEnds.from(MOST_BINS));
    feature.bins = changetype<Span<u8>>(feature.edges.from(MOST_BINS));
    if (!shape.lender) continue;
    const lent = changetype<Dataset>(shape.lender).features[shape.lentFeatures[index]];
    feature.bins = lent.bins;
    feature.binCount = lent.binCount;
    feature.edges = lent.edges;
    feature.isCategorical = lent.isCategorical;
  }
}
