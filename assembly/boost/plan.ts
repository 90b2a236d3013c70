// Lays out a booster, and each thread's workspace.

import { BumpAllocator } from '../core/allocator';
import { SORT_COUNTER_BYTES } from '../core/sort';
import { copyRecord, Span } from '../core/span';
import { assembleTeam, joinTeam, TEAM_BYTES, Team } from '../core/team';
import { newRecord, openAllocators } from '../core/workspace';
import { Booster, BoostingPlan } from './booster';
import { BUCKET_BYTES, CHUNK_ROWS } from './buckets';
import { Dataset, MOST_BINS } from './dataset';
import { WIDEST_BLOCK, WIDEST_GROUP } from './feature-blocks';
import { GrowingTree, Proposal, RowRun, Screen, Split, ThreadContext, TreeNode } from './growing-tree';
import { BIT_PLACES_BYTES, fillBitPlaces, MOST_MASKS, maskBytes } from './masks';
import { POSTED_PROPOSALS } from './mirrors';
import { defineObjective } from './objectives/index';
import { OBJECTIVE_BYTES, Objective, SAMPLE_ROWS } from './objectives/objective';
import { fillPartitionShuffles, PARTITION_SHUFFLE_BYTES, ROWS_READ_AHEAD } from './partition';
import { asSparse } from './sparse/dataset';

/** Once the kept histograms take this much, a leaf's is not kept, and both its children are filled from their rows. */
const KEPT_HISTOGRAM_BYTES: f64 = 134217728;

function layOutObjective(plan: BoostingPlan, records: BumpAllocator, buffers: BumpAllocator): Objective {
  const objective = changetype<Objective>(records.bytes(OBJECTIVE_BYTES));
  const dataset = plan.dataset;
  objective.parameter = plan.parameter;
  objective.outputCount = plan.outputCount;
  objective.trainingCount = dataset.trainingCount;
  objective.firstValidationRow = dataset.firstValidationRow;
  objective.rowCount = dataset.rowCount;
  objective.paddedRows = dataset.paddedRows;
  objective.targets = plan.targets;
  objective.weights = plan.weights;
  objective.scores = plan.scores;
  objective.orderedRows = plan.orderedRows;
  objective.runEnds = plan.runEnds;
  defineObjective(objective, plan.objectiveKind);
  objective.scratch = buffers.bytes(objective.scratchBytes);
  return objective;
}

/** Returns the bytes that a booster takes. It writes only to the first `RECORD_BYTES` of `address`. */
export function layOutBooster(address: usize, plan: BoostingPlan): f64 {
  const allocators = openAllocators(address);
  const buffers = allocators[1];
  const booster = newRecord<Booster>(allocators[0]);
  copyRecord<BoostingPlan>(booster, plan);
  booster.objective = layOutObjective(plan, allocators[0], buffers);
  booster.baselines = buffers.span<f64>(plan.outputCount);
  booster.team = changetype<Team>(buffers.bytes(TEAM_BYTES));
  booster.posts = buffers.bytes(POSTED_PROPOSALS * offsetof<Proposal>());
  return buffers.end - (address as f64);
}

/** Makes a booster at `address`, which has the bytes that `layOutBooster` asked for. */
export function openBooster(address: usize, plan: BoostingPlan): void {
  layOutBooster(address, plan);
  const booster = changetype<Booster>(address);
  memory.fill(changetype<usize>(booster.team), 0, TEAM_BYTES);
  memory.fill(booster.posts, 0, POSTED_PROPOSALS * offsetof<Proposal>());
}

function layOutTree(booster: Booster, records: BumpAllocator, buffers: BumpAllocator): GrowingTree {
  const tree = newRecord<GrowingTree>(records);
  const dataset = booster.dataset;
  const rows = dataset.paddedRows as f64;
  const nodes = (booster.maximumLeaves * 2) as f64;
  const histogramBytes = dataset.histogramBytes as f64;
  tree.booster = booster;
  tree.dataset = dataset;
  tree.gradientPairs = buffers.span<u64>(rows);
  tree.quantizedPairs = buffers.span<u64>(rows);
  tree.shardSums = buffers.span<v128>(dataset.shardCount);
  tree.rootRows = buffers.span<i32>(rows);
  tree.evenRows = buffers.span<i32>(rows);
  tree.oddRows = buffers.span<i32>(rows);
  tree.runs = buffers.records<RowRun>(nodes * dataset.shardCount * 2);
  tree.masks = buffers.bytes((maskBytes(dataset) as f64) * (MOST_MASKS + 1));
  tree.drawnMask = buffers.bytes(maskBytes(dataset) as f64);
  tree.bitPlaces = buffers.bytes(BIT_PLACES_BYTES);
  tree.isNew = true;
  tree.residualPairs = buffers.span<v128>(booster.objective.leafValue ? rows : SAMPLE_ROWS);
  tree.nodes = buffers.records<TreeNode>(nodes);
  tree.values = buffers.span<f64>(nodes);
  tree.histogramCapacity = min<f64>(booster.maximumLeaves, KEPT_HISTOGRAM_BYTES / histogramBytes) as i32;
  tree.histograms = buffers.bytes((tree.histogramCapacity + 1) * histogramBytes);
  tree.sides = buffers.span<i32>(MOST_BINS / 32);
  tree.shuffles = buffers.bytes(PARTITION_SHUFFLE_BYTES);
  tree.parts = buffers.span<usize>(dataset.shardCount);
  tree.proposals = buffers.records<Proposal>(dataset.groupCount * 2);
  tree.drawOrder = buffers.span<i32>(dataset.featureCount);
  tree.drawn = buffers.span<u8>(dataset.featureCount);
  tree.openSets = buffers.span<u32>(nodes * booster.setWords);
  tree.rowLabels = buffers.span<u16>(dataset.isSparse ? rows : 0);
  return tree;
}

function bucketBytes(booster: Booster): usize {
  const dataset = booster.dataset;
  const blockBytes = dataset.isSparse
    ? (asSparse(dataset).slotCount as usize) << 4
    : BUCKET_BYTES * min(WIDEST_BLOCK, dataset.bundleCount);
  return BUCKET_BYTES * (WIDEST_GROUP + 1) + blockBytes;
}

/** Returns the bytes of one thread's workspace. It writes only to the first `RECORD_BYTES` of `workspace`. */
export function layOutThread(booster: Booster, workspace: usize): f64 {
  const allocators = openAllocators(workspace);
  const buffers = allocators[1];
  const thread = newRecord<ThreadContext>(allocators[0]);
  thread.booster = booster;
  thread.buckets = buffers.bytes(bucketBytes(booster) as f64);
  thread.featureBuckets = thread.buckets + BUCKET_BYTES * WIDEST_GROUP;
  thread.blockBuckets = thread.featureBuckets + BUCKET_BYTES;
  thread.chunk = buffers.span<i32>(CHUNK_ROWS);
  thread.spreadBins = buffers.span<u8>(booster.dataset.isSparse ? booster.dataset.paddedRows : 0);
  thread.screens = buffers.records<Screen>(2);
  thread.cutScores = buffers.span<f32>(MOST_BINS);
  thread.binSums = buffers.span<v128>(MOST_BINS);
  thread.binPairs = buffers.span<v128>(MOST_BINS);
  thread.rightPairs = buffers.span<v128>(MOST_BINS);
  thread.candidate = newRecord<Split>(allocators[0]);
  thread.binOrder = buffers.span<u64>(MOST_BINS);
  thread.spareWords = buffers.span<u64>(MOST_BINS);
  thread.sortCounters = buffers.span<i32>(SORT_COUNTER_BYTES / 4);
  thread.mirror = newRecord<GrowingTree>(allocators[0]);
  thread.tree = layOutTree(booster, allocators[0], buffers);
  return buffers.end - (workspace as f64);
}

/** Precedes each batch of rounds, before any thread starts. */
export function assembleThreads(booster: Booster): void {
  assembleTeam(booster.team);
}

/** Loops read a few rows past the end of a run. Where no run follows, these must still be rows of the data. */
function padRows(rows: Span<i32>, dataset: Dataset): void {
  memory.fill(rows.addressOf(dataset.trainingCount), 0, ROWS_READ_AHEAD * 4);
  memory.fill(rows.addressOf(dataset.rowCount), 0, ROWS_READ_AHEAD * 4);
}

export function openThread(booster: Booster, workspace: usize, teamSize: i32, cancelFlag: usize): ThreadContext {
  layOutThread(booster, workspace);
  const thread = changetype<ThreadContext>(workspace);
  memory.fill(thread.buckets, 0, bucketBytes(booster));
  for (let child = 0; child < 2; child++) thread.screens[child].search = 0;
  fillPartitionShuffles(changetype<Span<u32>>(thread.tree.shuffles));
  fillBitPlaces(changetype<Span<i32>>(thread.tree.bitPlaces));
  padRows(thread.tree.rootRows, booster.dataset);
  padRows(thread.tree.evenRows, booster.dataset);
  padRows(thread.tree.oddRows, booster.dataset);
  joinTeam(thread, booster.team, teamSize, cancelFlag);
  return thread;
}
