import type { Pointer, TrainingExports } from '../kernel/exports.js';
import type { Range } from '../kernel/ranges.js';
import type { Job } from '../kernel/work.js';

export interface BinInput {
  readonly booster: Pointer;
  readonly features: Range;
  /** The first feature's column to train on, and to validate on. */
  readonly columns: readonly Pointer[];
  readonly rows: Pointer;
  readonly maxBins: number;
}

export const binJob: Job<BinInput, void, TrainingExports> = {
  name: 'bin',
  run({ exports }, { booster, features, columns, rows, maxBins }, { workspace }) {
    for (let index = features.start; index < features.end; index++) {
      const offset = (index - features.start) * exports.columnBytes();
      exports.binFeature(booster, index, columns[0] + offset, columns[1] + offset, rows, maxBins, workspace);
    }
  },
};

/** Gives the number of bundles. */
export const bundleJob: Job<{ booster: Pointer; room: Pointer }, number, TrainingExports> = {
  name: 'bundle',
  run: ({ exports }, { booster, room }, { workspace }) => exports.bundleFeatures(booster, room, workspace),
};

export const interleaveJob: Job<{ booster: Pointer; rows: Range }, void, TrainingExports> = {
  name: 'interleave',
  // It makes a group for each member of the team that will boost.
  isTeam: true,
  run: ({ exports }, { booster, rows }) => exports.interleaveRows(booster, rows.start, rows.end),
};

/** Starts the scores of `outputs`, which is 0 if they are there already. Gives their validation loss. */
export const startScoresJob: Job<{ booster: Pointer; outputs: number }, number, TrainingExports> = {
  name: 'start-scores',
  run({ exports }, { booster, outputs }, { workspace }) {
    for (let output = 0; output < outputs; output++) exports.startScores(booster, output, workspace);
    return exports.measureStart(booster, workspace);
  },
};

export interface BoostInput {
  readonly booster: Pointer;
  readonly rounds: Range;
  /** How many jobs with this same input there are. They work as a team, and any one of them could do it all. */
  readonly teamSize: number;
  readonly output: Pointer;
  readonly losses: Pointer;
}

export const boostJob: Job<BoostInput, void, TrainingExports> = {
  name: 'boost',
  isTeam: true,
  run({ exports }, { booster, rounds, teamSize, output, losses }, { workspace, cancelFlag }) {
    const hand = exports.openHand(booster, workspace, teamSize, cancelFlag);
    exports.boostRounds(hand, rounds.start, rounds.end - rounds.start, output, losses);
  },
};
