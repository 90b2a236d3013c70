import type { Steps } from '../../core/steps.js';
import { type ColumnLabel, cellError } from '../cell-error.js';
import { type CodedText, respellTexts } from '../codes.js';
import type { Floats } from '../number-array.js';
import type { TextLimit } from '../text-coder.js';
import { FEW_VALUES } from './amounts.js';
import { isSpelledAsDate } from './dates.js';
import { findReading } from './find-reading.js';
import { settleBooleans, settleLookAlikes } from './look-alikes.js';
import { countPlainSpellings, FEW_NUMBERS, hasVersions } from './number-codes.js';
import { isZeroPadded, spellsMissing } from './spelling.js';
import { parseTime } from './times.js';
import type { PlainNumbers, Spelling, WrittenCells } from './written-column.js';
import { findUnit, isMeantAsNumber, mayBeNumber, type Reading, strayAdvice } from './written-number.js';

/** With this many different words, in this share of the cells, a column is text, as ticket numbers are. */
export const MANY_WORDS = 10;
const SHARE_OF_WORDS = 0.1;
/** With more different suffixes than this, as the seats `12A` to `12F` have, they are no units. */
const MOST_UNITS = 3;
/** Such as `<0.5` or `18-`, which may be a number with a mark, or the name of a range. */
const BOUND = /^(?:[<>≤≥~≈]=?\s?[+-]?\d[\d.,]*|\d+-)$/;
const RANGE = /^[<>≤≥]|\d\+$|\d ?[-–] ?\d|^\p{L}{3,} \d|\d or /u;
const MOST_REMEMBERED = 1 << 16;

/** The spellings of one kind. */
class Tally {
  cells = 0;
  spellings = 0;
  first: Spelling | undefined;

  add(spelling: Spelling): void {
    this.cells += spelling.count;
    this.spellings++;
    this.first ??= spelling;
  }
}

/** `moments` are dates or times, `doubtful` text is meant as a number or a date, and `quantities` have a unit or a sign such as `<`. */
type Kind = 'numbers' | 'moments' | 'doubtful' | 'quantities' | 'words';

interface Survey extends Record<Kind, Tally> {
  readonly plain: PlainNumbers;
  /** How many cells are not missing. */
  readonly filled: number;
  readonly hasCodes: boolean;
  readonly hasBareWords: boolean;
  readonly units: ReadonlySet<string>;
}

function* survey(cells: WrittenCells, reading: Reading): Steps<Survey> {
  const tallies = Array.from({ length: 5 }, () => new Tally());
  const [numbers, moments, doubtful, quantities, words] = tallies;
  const units = new Set<string>();
  // Whole numbers past 2^53, and codes such as `1E2` and `10E1`, may have one value between two spellings.
  const spellingOf = new Map<number, string>();
  let [hasLeadingZeros, hasTwins, hasBareWords] = [false, false, false];
  // So many words make the column text, whatever its other spellings are.
  const areWords = (plainCount: number): boolean =>
    !cells.weights &&
    words.spellings >= MANY_WORDS &&
    words.cells > Math.max(plainCount, SHARE_OF_WORDS * cells.length);
  const plain = yield* cells.census((spelling) => {
    const { text, firstRow } = spelling;
    if (spellsMissing(text)) return;
    const isWord = !mayBeNumber(text) && !cells.style.options?.units;
    const value = isWord ? undefined : cells.numberAt(firstRow, reading);
    if (value === undefined) {
      const unit = isWord ? undefined : findUnit(text);
      if (unit && units.size <= MOST_UNITS) units.add(unit);
      hasBareWords ||= !/\d/.test(text);
      (!isWord && isMeantAsNumber(text) ? doubtful : unit || BOUND.test(text) ? quantities : words).add(spelling);
    } else if (reading.isTime ? parseTime(text) !== undefined : isSpelledAsDate(text)) moments.add(spelling);
    else {
      numbers.add(spelling);
      hasLeadingZeros ||= isZeroPadded(text);
      if (!/^-?(?:\d{16,}|\d+e\d+)$/i.test(text)) return;
      hasTwins ||= (spellingOf.get(value) ?? text).toLowerCase() !== text.toLowerCase();
      if (spellingOf.size < MOST_REMEMBERED) spellingOf.set(value, text);
    }
  }, areWords);
  const filled = tallies.reduce((sum, { cells }) => sum + cells, plain.count);
  const hasCodes = (hasLeadingZeros || hasTwins) && !plain.hasFractions;
  return { numbers, moments, doubtful, quantities, words, plain, filled, hasCodes, hasBareWords, units };
}

/** Decides whether cells that came as text are numbers or categories, and reads them. */
export function* inferWritten(
  column: ColumnLabel,
  cells: WrittenCells,
  categorical: boolean,
  limit?: TextLimit,
): Steps<Floats | CodedText> {
  const reading = yield* findReading(cells);
  if (!categorical && (reading.hasMonths || (cells.isPlain && !(yield* hasVersions(cells))))) {
    return yield* cells.readNumbers(column, reading);
  }
  const found = yield* survey(cells, reading);
  const { moments, doubtful, quantities, words, filled, units } = found;
  const [stray] = [doubtful, quantities, words]
    .flatMap(({ first }) => first ?? [])
    .sort((left, right) => left.firstRow - right.firstRow);
  // A length of 0 needs no unit.
  const zeroCount = reading.isTime && !cells.numbers?.some(Boolean) ? found.plain.count : 0;
  const mixed = moments.cells + zeroCount < filled ? moments.first : undefined;
  const odd = stray ?? mixed;
  if (odd && !categorical && !(yield* isText(cells, found, reading))) {
    const mayDropUnit = units.size === 1 && !reading.unit;
    const mix = `a ${reading.isTime ? 'time' : 'date'}, but it also has plain numbers. Correct one or the other.`;
    const problem = stray ? strayAdvice(stray.text, cells.style, reading, mayDropUnit) : mix;
    throw cellError(column, odd.firstRow, odd.text, `${problem} Or list the column in \`categorical\` or \`ignore\`.`);
  }
  if (!(odd || filled === 0 || categorical || found.hasCodes || (yield* hasVersions(cells)))) {
    return yield* cells.readNumbers(column, reading);
  }
  const text = yield* cells.readText(column, limit);
  if (!stray && filled > 0) return yield* respellTexts(text, (each) => (spellsMissing(each) ? '' : each));
  const option = cells.style.options?.lookAlikes;
  const settled = option === 'keep' ? text : yield* settleBooleans(text);
  return option === 'merge' ? yield* settleLookAlikes(column, settled, option) : settled;
}

/** Whether a column that is not all numbers is text, rather than numbers with strays among them. */
function* isText(cells: WrittenCells, found: Survey, reading: Reading): Steps<boolean> {
  const { plain, numbers, moments, doubtful, quantities, words, filled, units } = found;
  const hasNumbers = plain.count + numbers.cells + moments.cells > 0;
  const isQuantity = units.size <= MOST_UNITS && hasNumbers;
  const wordCells = words.cells + (isQuantity ? 0 : quantities.cells);
  const wordCount = words.spellings + (isQuantity ? 0 : quantities.spellings);
  const isMeasured = plain.hasFractions && 2 * plain.count > filled;
  if (!isMeasured && wordCount >= MANY_WORDS && wordCells > SHARE_OF_WORDS * filled) return true;
  const numberCount = (yield* countPlainSpellings(cells, FEW_VALUES)).size + numbers.spellings + moments.spellings;
  const oddCount = words.spellings + quantities.spellings;
  const valueCount = numberCount + oddCount;
  if (2 * wordCells > filled && valueCount + doubtful.spellings <= 2 * wordCount) return true;

  // A few recurring values, such as `1`, `2-10` and `Over 100`, name ranges or kinds. But `2 kg` beside `2` is a slip,
  // and so is a word that comes once among numbers.
  const isFew =
    valueCount <= FEW_VALUES && filled >= 2 * valueCount && (!found.hasBareWords || numberCount <= FEW_NUMBERS);
  const isSlip = plain.count > 0 && words.cells === 0 && units.size === 1 && /\s/.test(quantities.first?.text ?? '');
  const isRange = RANGE.test((words.first ?? quantities.first)?.text ?? '');
  const recurs = oddCount === 0 || words.cells + quantities.cells > oddCount || (isRange && valueCount <= FEW_NUMBERS);
  return isFew && recurs && !isSlip && doubtful.cells === 0 && (reading.isTime === true || moments.cells === 0);
}
