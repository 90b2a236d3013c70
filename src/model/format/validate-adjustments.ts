import { isBetween, isFiniteNumber, isListOf } from '../../core/options/rules.js';
import type { Calibration, Intervals } from '../adjustments.js';
import { readSection, refuseModel } from './refusals.js';

const rises = (numbers: readonly number[]): boolean => numbers.every((each, index) => !(each < numbers[index - 1]));

export function readCalibration(value: unknown, classCount: number): Calibration {
  const { scale, shifts } = readSection(value, 'its calibration', ['scale', 'shifts']);
  const isValid =
    isBetween(scale, Number.MIN_VALUE, Number.MAX_VALUE) &&
    isListOf(shifts, isFiniteNumber) &&
    shifts.length === classCount;
  return isValid ? { scale, shifts: [...shifts] } : refuseModel('its calibration does not fit its classes');
}

export function readIntervals(value: unknown): Intervals {
  const keys = ['predictions', 'spreads', 'errors', 'isNonNegative'];
  const section = readSection(value, 'its intervals', keys);
  const [predictions, spreads, errors] = keys.map((key) =>
    isListOf(section[key], isFiniteNumber) ? [...section[key]] : [],
  );
  const { isNonNegative } = section;
  const isWhole = predictions.length > 0 && spreads.length === predictions.length && errors.length > 1;
  const isOrdered = rises(predictions) && rises(errors) && spreads.every((spread) => spread > 0);
  if (!isWhole || !isOrdered || typeof isNonNegative !== 'boolean') refuseModel('its intervals are not valid');
  return { predictions, spreads, errors, isNonNegative };
}
