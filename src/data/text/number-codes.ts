// Codes that are spelled as numbers, and that would merge if they were read as numbers.

import type { Steps } from '../../core/steps.js';
import { inSlices, PARSE_COST } from '../slices.js';
import { FIXED, TEXT } from './number-forms.js';
import type { WrittenCells } from './written-column.js';

/** No list of versions or sections is longer, and none has more digits after its point. */
const MOST_VERSIONS = 2000;
const LONGEST_VERSION = FIXED + 3;
export const FEW_NUMBERS = 12;

/** How often each plain number's spelling occurs. Stops once there are more than `most`. */
export function* countPlainSpellings(cells: WrittenCells, most: number): Steps<Map<string, number>> {
  const counts = new Map<string, number>();
  const count = (start: number, end: number): void => {
    for (let row = start; row < end && counts.size <= most; row++) {
      const text = cells.forms[row] < TEXT && cells.textAt(row);
      if (text) counts.set(text, (counts.get(text) ?? 0) + (cells.weights?.[row] ?? 1));
    }
  };
  if (cells.numbers) yield* inSlices(cells.length, count, PARSE_COST);
  return counts;
}

/** A quick test: some fraction ends in a zero, fractions are of several lengths, and nothing shows a measurement. */
function* padsSomeFractions({ forms, numbers }: WrittenCells): Steps<boolean> {
  if (!(numbers instanceof Float64Array)) return false;
  const values = new Set<number>();
  let [lengths, isPadded, isMeasured] = [0, false, false];
  yield* inSlices(forms.length, (start, end) => {
    for (let row = start; row < end && !isMeasured; row++) {
      const form = forms[row];
      if (form <= FIXED || form >= TEXT) continue;
      const value = numbers[row];
      if (values.size <= FEW_NUMBERS) values.add(value);
      lengths |= 1 << form;
      if (form === FIXED + 1) continue;
      const shortened = value * (form === LONGEST_VERSION ? 100 : 10);
      isPadded ||= Math.abs(shortened - Math.round(shortened)) < 0.01;
      isMeasured = form > LONGEST_VERSION || (values.size > FEW_NUMBERS && value - Math.floor(value) < 0.095);
    }
  });
  return isPadded && !isMeasured && (lengths & (lengths - 1)) !== 0;
}

/** Whether `3.1` and `3.10` are two versions, rather than one measurement that was written in two ways. */
export function* hasVersions(cells: WrittenCells): Steps<boolean> {
  if (!(yield* padsSomeFractions(cells))) return false;
  const counts = yield* countPlainSpellings(cells, MOST_VERSIONS);
  const texts = [...counts.keys()];
  const twins = texts.filter((text) => /[.,]\d*[1-9]0+$/.test(text) && counts.has(text.replace(/0+$/, '')));
  const recurs = twins.some((text) => (counts.get(text) as number) > 1);
  // Versions count 9, 10, 11: they reach 3.20 only by way of 3.19, and never have 3.05.
  const follows = (text: string): boolean => counts.has(text.replace(/\d+$/, (last) => String(Number(last) - 1)));
  const countsUp = texts.every((text) => !/[.,](?:0\d|[2-9]0$)/.test(text) || (text.endsWith('0') && follows(text)));
  if (twins.length === 0 || counts.size > MOST_VERSIONS) return false;
  return counts.size <= FEW_NUMBERS ? recurs || countsUp : recurs && countsUp;
}
