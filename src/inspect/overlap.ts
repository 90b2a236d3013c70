// Whether the rows that a model is judged on are its training rows. Whatever shows a score asks here.

import { greatest } from 'd3-array';
import { checkEach } from '../core/options.js';
import { finishSteps, type Steps } from '../core/steps.js';
import type { Data } from '../data/input.js';
import { toRates } from '../data/truth.js';
import { Region } from '../kernel/arena.js';
import { fullLocalEngine } from '../kernel/full-engine.js';
import { agreementOf, digestOf, dropRepeats, listSketches, RowHashes, type RowSketch } from '../learn/row-sketch.js';
import {
  encodeLabelledRows,
  type LabelledRows,
  TASK_LABEL_OPTIONS,
  type TaskLabelOptions,
} from '../learn/rows/labelled-rows.js';
import { visitCells } from '../learn/visit-cells.js';
import { type Model, requireSupervised } from '../model/model.js';
import { isOverlapNote, noteOfOverlap } from '../model/overlap-notes.js';
import type { ModelState } from '../model/state.js';

export interface Overlap {
  /** Whether the model was trained on some or all of the rows, on few or none, or cannot tell. */
  readonly verdict: 'training' | 'new' | 'unknown';
  /** Under `'training'`: an estimate of the share of the rows that it was trained on. Otherwise null. */
  readonly share: number | null;
  /** Under `'training'`: a sentence to show beside any score. Otherwise null. */
  readonly warning: string | null;
}

/** The standard errors that prove an overlap. New rows reach this once in ten thousand tables. */
const PROOF = 3.7;
/** A smaller share of training rows is within what repeated rows can explain. */
const LEAST_SHARE = 0.1;
/** Rows are called new only if they are surely under this share of training rows. */
const NEW_SHARE = 0.5;

/** A share, and its standard error. */
type Estimate = readonly [share: number, error: number];

/**
 * New rows of a table with repeats match training rows too. Good and Toulmin's estimate says how many would not, from
 * the training rows that occur once and twice. The share is of those: 0 if they are all there, and 1 if none is.
 */
function estimateShare(sketch: RowSketch, hashes: Uint32Array): Estimate {
  const { picked, singles, pairs, agreement, digest, signs } = sketch;
  if (hashes.length === picked && digestOf(hashes) === digest) return [1, 0];
  const different = dropRepeats(hashes);
  // Past its peak the estimate would fall, which a count of different rows cannot.
  const ratio = Math.min(hashes.length / picked, singles / (2 * pairs));
  const unseen = Math.min(different.length, singles * ratio - pairs * ratio ** 2);
  if (!(unseen * agreement > 0)) return [0, Infinity];
  const repeats = different.length - unseen;
  const matches = agreementOf(different, signs) / agreement;
  const variance = different.length / agreement ** 2 + Math.min(repeats, 4 * pairs * ratio) * (1 + ratio) ** 2;
  return [(matches - repeats) / unseen, Math.sqrt(variance) / unseen];
}

function describeShare([share, error]: Estimate): Overlap {
  const isAll = share + 2 * error >= 1;
  const rounded = isAll ? 1 : Math.round(share * 10) / 10;
  const amount = rounded < 1 ? `about ${Math.round(rounded * 100)}%` : error > 0 ? 'most or all' : 'all';
  const warning = `The model was trained on ${amount} of these rows, so they flatter it. Judge it on held-out rows.`;
  return { verdict: 'training', share: rounded, warning };
}

function* estimateShares(sketches: RowSketch[], rows: LabelledRows): Steps<Estimate[]> {
  if (sketches.length === 0) return [];
  const engine = fullLocalEngine();
  const region = new Region(engine.arena);
  try {
    const hashes = new RowHashes(engine, region, rows.rowCount);
    yield* visitCells(engine, region, { ...(rows.source ?? rows), targets: toRates(rows).targets }, hashes.add);
    // Each sketch picks some of the rows that one of a higher rate does.
    return sketches
      .sort((left, right) => right.rate - left.rate)
      .map((sketch) => {
        hashes.pick(sketch.rate);
        return estimateShare(sketch, hashes.listPicked());
      });
  } finally {
    region.release();
  }
}

export function* measureOverlap(state: ModelState, rows: LabelledRows): Steps<Overlap> {
  const estimates = yield* estimateShares(listSketches(state), rows);
  const proven = estimates.filter(([share, error]) => share >= Math.max(LEAST_SHARE, PROOF * error));
  const largest = greatest(proven, ([share]) => share);
  if (largest) return describeShare(largest);
  const isNew = estimates.length > 0 && estimates.every(([share, error]) => Math.max(0, share) + 2 * error < NEW_SHARE);
  return { verdict: isNew ? 'new' : 'unknown', share: null, warning: null };
}

/** The model's notes once `part` of it has been chosen on `rows`. A new calibration drops the threshold too. */
export function* noteOverlap(
  state: ModelState,
  rows: LabelledRows,
  part: 'calibration' | 'threshold',
): Steps<string[]> {
  const note = noteOfOverlap(part);
  const others = state.notes.filter((each) => (part === 'calibration' ? !isOverlapNote(each) : each !== note));
  return (yield* measureOverlap(state, rows)).verdict === 'training' ? [...others, note] : others;
}

/**
 * Tells whether a model was trained on some rows, in whatever order they come and whatever else is among them. It judges
 * them together, and needs a hundred or so: it cannot tell of a single row.
 *
 * @param model A classifier or a regression model.
 * @param data Rows with their true values.
 * @param options `sampleWeight`, `dropMissingTarget`, and `target` if it is not the model's own column.
 * @example
 * findOverlap(model, table).verdict; // => 'training'
 */
export function findOverlap(model: Model, data: Data, options?: TaskLabelOptions): Overlap {
  const state = requireSupervised(model, 'findOverlap');
  const rows = finishSteps(encodeLabelledRows(state, data, checkEach<TaskLabelOptions>(options, TASK_LABEL_OPTIONS)));
  return finishSteps(measureOverlap(state, rows));
}
