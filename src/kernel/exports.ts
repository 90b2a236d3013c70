// The kernels' signatures, as assembly/inference.ts, training.ts and inspection.ts export them.
// A returned pointer is signed, so it needs `>>> 0`.

import type { Criterion } from '../core/settings.js';

export type Pointer = number;
type Flag = boolean;

/** A criterion's number is its place here. */
const CRITERIA: readonly Criterion[] = ['gini', 'entropy', 'error', 'squared-error', 'absolute-error', 'poisson'];

/** The gain ratio is a ratio of entropies. Boosted trees have no criterion, and store what absolute error does. */
export function criterionNumber(criterion: Criterion | null): number {
  return CRITERIA.indexOf(criterion === 'gain-ratio' ? 'entropy' : (criterion ?? 'absolute-error'));
}

export interface InferenceExports {
  readonly FOREST_BYTES: WebAssembly.Global;
  packingBytes(nodeCount: number): number;
  columnBytes(): number;
  describeValues(columns: Pointer, index: number, values: Pointer, valueBytes: number): void;
  describeCategories(
    columns: Pointer,
    index: number,
    codes: Pointer,
    codeBytes: number,
    table: Pointer,
    categoryCount: number,
  ): void;
  packTree(tree: Pointer, forest: Pointer, votesHard: Flag, packed: Pointer, scratch: Pointer): void;
  describeForest(
    forest: Pointer,
    trees: Pointer,
    treeCount: number,
    linked: Pointer,
    isBoosted: Flag,
    featureCount: number,
    classCount: number,
    categoryCounts: Pointer,
  ): void;
  describeBinned?(forest: Pointer, binned: Pointer): void;
  describeShallow?(forest: Pointer, depth: number): void;
  predictionScratchBytes(forest: Pointer, rowCount: number): number;
  predictRows(
    forest: Pointer,
    columns: Pointer,
    firstRow: number,
    rowCount: number,
    inBag: Pointer,
    totals: Pointer,
    scratch: Pointer,
  ): void;
  predictRow(forest: Pointer, values: Pointer, totals: Pointer, scratch: Pointer): void;
  linkTree(linked: Pointer, arrays: Pointer, categoryCounts: Pointer, hasEmptyLeaves: Flag): void;
  traceBytes(linked: Pointer, classCount: number): number;
  openTrace(scratch: Pointer, columns: Pointer, values: Pointer): Pointer;
  traceRow(linked: Pointer, trace: Pointer): number;
  summaryBytes(nodeCount: number, entryCount: number, classCount: number): number;
  summarizeTree(tree: Pointer, criterion: number, classCount: number, output: Pointer): void;
}

/** What the calling thread has under every entry but `treefit/predict` in a page. */
export interface LocalExports extends InferenceExports {
  sortScratchBytes(rowCount: number): number;
  orderRowsByValue(values: Pointer, rowCount: number, order: Pointer, scratch: Pointer): void;
}

interface BoostingExports {
  readonly BUNDLING_BYTES: WebAssembly.Global;
  layOutBooster(
    block: Pointer,
    loss: number,
    outputCount: number,
    featureCount: number,
    trainingCount: number,
    validationCount: number,
  ): number;
  planBoosterData(
    booster: Pointer,
    targets: Pointer,
    weights: Pointer,
    scores: Pointer,
    isWeighted: Flag,
    weightUnit: number,
    directions: Pointer,
  ): void;
  planBoosterRules(
    booster: Pointer,
    seed: bigint,
    learningRate: number,
    l2: number,
    quantile: number,
    rowShare: number,
    minimumDecrease: number,
    totalWeight: number,
    featuresPerTree: number,
    featuresPerSplit: number,
    maximumLeaves: number,
    maximumDepth: number,
    minimumSplitRows: number,
    minimumLeafRows: number,
  ): void;
  binFeature(
    booster: Pointer,
    index: number,
    column: Pointer,
    validation: Pointer,
    rows: Pointer,
    mostBins: number,
    scratch: Pointer,
  ): void;
  bundleFeatures(booster: Pointer, room: Pointer, scratch: Pointer): number;
  planPanels(booster: Pointer, threads: number, cells: Pointer, staysInCache: boolean): void;
  interleaveRows(booster: Pointer, firstRow: number, endRow: number): void;
  startScores(booster: Pointer, output: number, scratch: Pointer): void;
  measureStart(booster: Pointer, scratch: Pointer): number;
  powerOfTwoBelow(size: number): number;
  planTreeBytes(booster: Pointer): number;
  layOutHand(booster: Pointer, workspace: Pointer): number;
  assembleHands(booster: Pointer): void;
  openHand(booster: Pointer, workspace: Pointer, teamSize: number, cancelFlag: Pointer): Pointer;
  boostRounds(hand: Pointer, firstRound: number, roundCount: number, output: Pointer, losses: Pointer): void;
}

export interface TrainingExports extends LocalExports, BoostingExports {
  readonly RECORD_BYTES: WebAssembly.Global;
  readonly LINE_READER_BYTES: WebAssembly.Global;
  readonly LARGEST_POWER: WebAssembly.Global;
  countLines(start: Pointer, end: Pointer): number;
  readLines(
    reader: Pointer,
    start: Pointer,
    rowCount: number,
    width: number,
    delimiter: number,
    mark: number,
    powers: Pointer,
    numbers: Pointer,
    forms: Pointer,
    contents: Pointer,
    texts: Pointer,
  ): number;
  rankScratchBytes(rowCount: number): number;
  rankColumn(
    columns: Pointer,
    index: number,
    rowCount: number,
    codes: Pointer,
    scratch: Pointer,
    onlyToShrink: Flag,
  ): void;
  reorderCells(cells: Pointer, cellBytes: number, order: Pointer, rowCount: number, scratch: Pointer): void;
  reorderColumn(columns: Pointer, index: number, order: Pointer, rowCount: number, scratch: Pointer): void;
  halfway(low: number, high: number): number;
  planBytes(): number;
  planData(
    plan: Pointer,
    columns: Pointer,
    featureCount: number,
    rowCount: number,
    classCount: number,
    targets: Pointer,
    weights: Pointer,
  ): void;
  planDraws(
    plan: Pointer,
    drawCount: number,
    balancesEachDraw: Flag,
    cumulativeWeights: Pointer,
    firstRowOfSlice: Pointer,
  ): void;
  planSplits(
    plan: Pointer,
    criterion: number,
    cutsAtRandom: Flag,
    tiesToEarliestColumn: Flag,
    featuresPerTree: number,
    featuresPerSplit: number,
    directions: Pointer,
  ): void;
  findLeaves(
    forest: Pointer,
    columns: Pointer,
    firstRow: number,
    rowCount: number,
    leaves: Pointer,
    stride: number,
    scratch: Pointer,
  ): void;
  listMembers(members: Pointer, leafCount: number, leaves: Pointer, weights: Pointer, rowCount: number): void;
  planIsolation(plan: Pointer, drawCount: number): void;
  meanPathLength(rows: number): number;
  planStops(
    plan: Pointer,
    maximumDepth: number,
    minimumSplitRows: number,
    minimumLeafRows: number,
    maximumLeaves: number,
    minimumWeightShare: number,
    minimumDecrease: number,
  ): void;
  layOutWorkspace(plan: Pointer, workspace: Pointer, room: number): number;
  openWorkspace(plan: Pointer, workspace: Pointer, room: number, cancelFlag: Pointer): Pointer;
  plantRoot(grower: Pointer, seed: bigint): void;
  growTree(grower: Pointer, sharedRows: number): number;
  emitTree(grower: Pointer): Pointer;
  handedOverCount(grower: Pointer): number;
  pausedCount(grower: Pointer): number;
  handedOverBud(grower: Pointer, index: number): Pointer;
  firstBud(grower: Pointer): Pointer;
  budPart(grower: Pointer, bud: Pointer, part: number): Pointer;
  budPartBytes(bud: Pointer, part: number): number;
  markRowsInBag(plan: Pointer, seed: bigint, bits: Pointer): void;
  digestColumn(columns: Pointer, index: number, rowCount: number): number;
  foldColumnBytes(fold: Pointer, index: number): number;
  takeFoldColumn(fold: Pointer, index: number, room: Pointer, scratch: Pointer): number;
  planClassic(plan: Pointer, isC45: Flag, scoresByRatio: Flag, caseWeight: number, confidence: number): void;
  layOutLearner(plan: Pointer, workspace: Pointer, room: number): number;
  openLearner(plan: Pointer, workspace: Pointer, room: number, cancelFlag: Pointer): Pointer;
  growClassicTree(learner: Pointer): number;
  emitClassicTree(learner: Pointer): Pointer;
  measureGains(learner: Pointer, criterion: number, figures: Pointer): number;
  addNodeLosses(
    linked: Pointer,
    criterion: number,
    answers: Pointer,
    columns: Pointer,
    targets: Pointer,
    weights: Pointer,
    start: number,
    end: number,
    losses: Pointer,
    scratch: Pointer,
  ): void;
}

export interface InspectionExports extends TrainingExports {
  quantileScratchBytes(forest: Pointer, rowCount: number): number;
  predictQuantiles(
    forest: Pointer,
    columns: Pointer,
    firstRow: number,
    rowCount: number,
    quantiles: Pointer,
    quantileCount: number,
    answers: Pointer,
    scratch: Pointer,
  ): void;
  importanceScratchBytes(forest: Pointer): number;
  tourBytes(leafCount: number, answerCount: number): number;
  tourWriterBytes(featureCount: number, classCount: number, nodeCount: number): number;
  openTourWriter(scratch: Pointer, featureCount: number, classCount: number, votesHard: Flag, means: Pointer): Pointer;
  writeTour(writer: Pointer, tour: Pointer, linked: Pointer, output: number): void;
  sweepBytes(tour: Pointer, classCount: number): number;
  explainTiles(explanation: Pointer, firstTile: number, endTile: number, scratch: Pointer): void;
  permuterCapacity(forest: Pointer): number;
  shuffleRows(seed: bigint, count: number, order: Pointer): void;
  permuteRows(forest: Pointer, shuffled: Pointer, start: number, end: number, scratch: Pointer): void;
  permuteOutOfBag(
    forest: Pointer,
    tree: number,
    columns: Pointer,
    plan: Pointer,
    seed: bigint,
    inBag: Pointer,
    rises: Pointer,
    rows: Pointer,
    scratch: Pointer,
  ): number;
}
