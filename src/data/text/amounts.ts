// Finds the unit and the decimal mark of a column of cells such as `$1,250` and `2,5 kg`.

import type { Steps } from '../../core/steps.js';
import { spellsMissing } from './spelling.js';
import type { WrittenCells } from './written-column.js';
import { dropUnit, findMark, findUnit, foldUnit, isAmbiguousNumber, type Reading } from './written-number.js';

/** Up to this many values that recur are categories, even if each has a number in it. */
export const FEW_VALUES = 30;
/** Where one unit has this share of the cells with a unit, the others are slips. */
const SHARE_OF_UNIT = 0.9;

/** The unit that the column's numbers have in common. */
export function* findColumnUnit(cells: WrittenCells): Steps<string | undefined> {
  const counts = new Map<string, number>();
  let [spellings, unitCells, otherCells, hasCodes] = [0, 0, 0, false];
  let hasBareNumbers = cells.numbers?.some(Boolean);
  const plain = yield* cells.census(({ text: written, count }) => {
    const text = dropUnit(written, cells.style.options?.units);
    const unit = foldUnit(findUnit(text) ?? '');
    hasBareNumbers ||= /^[\d.,+-]+$/.test(text) && /[1-9]/.test(text);
    if (!unit) otherCells += spellsMissing(text) ? 0 : count;
    if (!unit || counts.size > FEW_VALUES) return;
    counts.set(unit, (counts.get(unit) ?? 0) + count);
    unitCells += count;
    spellings++;
    hasCodes ||= /^0\d|^\d{16}/.test(text);
  });
  const [unit] = [...counts].find(([, count]) => count >= SHARE_OF_UNIT * unitCells) ?? [];
  if (!unit || hasCodes || otherCells >= unitCells) return undefined;
  // Zero needs no unit, and people leave out a currency. But `0.5` beside `3%`, or `500` beside `2 kg`, is in doubt.
  if (hasBareNumbers && !(/\p{Sc}/u.test(unit) && plain.count < unitCells)) return undefined;
  const areFew = spellings <= 2 || (spellings <= FEW_VALUES && unitCells + otherCells >= 2 * spellings);
  return areFew && !/[%\p{Sc}]/u.test(unit) ? undefined : unit;
}

/** The decimal mark, if the column's texts show it. */
export function* findColumnMark(cells: WrittenCells, unit: string | undefined): Steps<Reading['decimal']> {
  const shown = new Set<Reading['decimal']>();
  /** How many spellings such as `1,234` there are, by their mark. */
  const doubts: Record<string, number> = { '.': 0, ',': 0 };
  let [largest, showsGroups] = [0, false];
  const plain = yield* cells.census(({ text }) => {
    const number = dropUnit(text, cells.style.options?.units, unit);
    if (isAmbiguousNumber(number)) doubts[number[number.length - 4]]++;
    else largest = Math.max(largest, Number(number) || 0);
    const mark = findMark(number);
    if (mark) shown.add(mark);
    showsGroups ||= mark !== undefined && /[.,].*[.,]/.test(number);
  });
  if (shown.has(',')) {
    // Plain numbers have been read with the file's mark, which holds only if it cannot have grouped thousands.
    const isDisputed = cells.style.decimal === '.' && plain.hasFractions && (plain.mayBeGrouped || doubts[','] > 0);
    return shown.has('.') || isDisputed ? undefined : ',';
  }
  if (showsGroups || (doubts[','] > 0 && /[$£¥₹]/.test(unit ?? ''))) return '.';
  // Where the hundreds have no mark and all other numbers have one before three digits, it groups thousands.
  // Money seldom has three decimals, so it takes less to show that.
  const [fewestGrouped, leastLargest] = /\p{Sc}/u.test(unit ?? '') ? [1, 10] : [3, 100];
  const grouping = Object.keys(doubts).filter((mark) => doubts[mark] > 0);
  if (cells.style.decimal !== '.' || grouping.length !== 1 || doubts[grouping[0]] < fewestGrouped) return undefined;
  for (const number of cells.numbers ?? []) if (number > largest) largest = number;
  const arePointsDecimal = shown.size > 0 || plain.hasFractions;
  if (largest < leastLargest || largest >= 1000) return undefined;
  return grouping[0] === ',' ? '.' : arePointsDecimal ? undefined : ',';
}
