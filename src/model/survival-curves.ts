// What a survival model holds to turn a risk into a curve. It is checked when a curve is first asked for, so that a
// page that only predicts risks has no code for it.

import { isBetween, isListOf, isObject } from '../core/options/rules.js';
import { refuseModel } from './format/refusals.js';

/** Of boosting: a row survives past a time with the chance e to minus its risk times the hazard by then. */
export interface BaselineHazard {
  /** Ascending times of events, and the cumulative hazard at each. */
  readonly times: readonly number[];
  readonly hazards: readonly number[];
}

/** Of trees and forests: Kaplan and Meier's curve of all training rows, and coarser ones of groups of like risk. */
export interface RiskGroups {
  /** Ascending times of events, and the chance that any row survives past each. */
  readonly times: readonly number[];
  readonly chances: readonly number[];
  /** The places in `times` at which periods end. The last is that of the last time. */
  readonly periodEnds: readonly number[];
  /** For each group: its risk, in ascending order, and its chance of surviving each period's end. */
  readonly risks: readonly number[];
  readonly groupChances: readonly (readonly number[])[];
}

export type SurvivalCurves = BaselineHazard | RiskGroups;

const isAmount = (value: unknown): value is number => isBetween(value, 0, Number.MAX_VALUE);

/** Some numbers of 0 or more, which never fall. */
function isRising(value: unknown): value is number[] {
  return isListOf(value, isAmount) && value.length > 0 && value.every((each, index) => !(each < value[index - 1]));
}

function isCurve(value: unknown, length: number): value is number[] {
  return Array.isArray(value) && value.length === length && isRising([...value.toReversed(), 1]);
}

export function readSurvivalCurves(saved: unknown): SurvivalCurves {
  const { times, hazards, chances, periodEnds, risks, groupChances } = isObject(saved) ? saved : ({} as never);
  if (isRising(times) && isRising(hazards) && hazards.length === times.length) return { times, hazards };
  const isValid =
    isRising(times) &&
    isCurve(chances, times.length) &&
    isRising(periodEnds) &&
    periodEnds.every(Number.isInteger) &&
    periodEnds.at(-1) === times.length - 1 &&
    isRising(risks) &&
    isListOf(groupChances, (each) => isCurve(each, periodEnds.length)) &&
    groupChances.length === risks.length;
  return isValid
    ? { times, chances, periodEnds, risks, groupChances }
    : refuseModel('its survival curves are not valid');
}
