// Values that differ only as slips of typing do. `Low` and `low` are one value, but `AA` and `Aa` are two genotypes.

import { showValue } from '../../core/show-value.js';
import type { Steps } from '../../core/steps.js';
import type { ColumnLabel } from '../cell-error.js';
import { type CodedText, countTexts, respellTexts } from '../codes.js';
import { inSlices, PARSE_COST } from '../slices.js';
import { TextCoder } from '../text-coder.js';
import { foldSpacing, foldSpelling, spellsBoolean, spellsMissing } from './spelling.js';
import type { CellOptions } from './written-number.js';

/** One token that is very short, repeats a letter, mixes letters with digits or changes case midway. */
const CODE = /^(?=\S+$)(?:.{1,2}$|(.)\1.{1,4}$|(?!\p{L}{4,}\W?\d+$)(?=.*\d).*\p{L}|.*\p{Ll}\p{Lu}(?!\p{Ll}{2}))/u;
const SHORT_WORD = /^(?:no|ok|on|up|in|ja|si|sí|da|mr|ms|dr)$/;
const INITIALS = /^(?:n,y|f,m|f,t)$/;
/** Among more values than this, an id that happens to look like a word is still an id. */
const MOST_MIXED_VALUES = 20;

function* groupBy(texts: readonly string[], keyOf: (text: string, index: number) => string): Steps<Uint32Array> {
  const coder = new TextCoder('');
  const groups = new Uint32Array(texts.length);
  const group = (start: number, end: number): void => {
    for (let index = start; index < end; index++) groups[index] = coder.code(`=${keyOf(texts[index], index)}`) - 1;
  };
  yield* inSlices(texts.length, group, PARSE_COST);
  return groups;
}

/** Splits `groups` by letter case if at least half of them are codes. */
function* keepCodesApart(texts: readonly string[], groups: Uint32Array): Steps<Uint32Array> {
  const words: string[] = [];
  const codes = new Set<number>();
  const judge = (start: number, end: number): void => {
    for (let index = start; index < end; index++) {
      const word = foldSpelling(texts[index]);
      words[groups[index]] = word;
      if (CODE.test(foldSpacing(texts[index])) && !SHORT_WORD.test(word)) codes.add(groups[index]);
    }
  };
  yield* inSlices(texts.length, judge, PARSE_COST);
  if (2 * codes.size < words.length || (words.length === 2 && INITIALS.test(words.toSorted().join()))) return groups;
  const isCode = (index: number): boolean => words.length > MOST_MIXED_VALUES || codes.has(groups[index]);
  return yield* groupBy(texts, (text, index) => (isCode(index) ? foldSpacing(text) : words[groups[index]]));
}

/** Gives look-alikes their commonest spelling, and says so in a note unless `lookAlikes` asked for it. */
export function* settleLookAlikes(
  column: ColumnLabel,
  text: CodedText,
  option?: CellOptions['lookAlikes'],
): Steps<CodedText & { notes: string[] }> {
  if (option === 'keep') return { ...text, notes: [] };
  const { texts } = text;
  let groups = yield* groupBy(texts, foldSpelling);
  if (groups.every((group, index) => group === index)) return { ...text, notes: [] };
  if (!option) groups = yield* keepCodesApart(texts, groups);
  const counts = yield* countTexts(text);
  const usual: number[] = [];
  for (const [index, group] of groups.entries()) {
    const best = usual[group] ?? index;
    // A tie goes to the shorter spelling and then to the one that sorts last, so the order of the rows has no say.
    const lead = counts[index] - counts[best] || texts[best].length - texts[index].length;
    if (lead > 0 || (lead === 0 && texts[index] >= texts[best])) usual[group] = index;
  }
  const merged = yield* respellTexts(text, (_, index) => texts[usual[groups[index]]]);
  const rare = texts.findIndex((_, index) => usual[groups[index]] !== index);
  if (option || rare < 0) return { ...merged, notes: [] };
  const count = texts.length - usual.length;
  const example = `${showValue(texts[rare])}, which was read as ${showValue(texts[usual[groups[rare]]])}`;
  return {
    ...merged,
    notes: [`${column.title} has ${example}${count > 1 ? `, and ${count - 1} more such spellings` : ''}.`],
  };
}

/** Among values that all pass `isValue`, words such as `NA` are missing, as they are among numbers. */
export function* dropMissingWords(text: CodedText, isValue: (text: string) => boolean): Steps<CodedText> {
  const fits = text.texts.every((each) => spellsMissing(each) || isValue(each)) && !text.texts.every(spellsMissing);
  return fits ? yield* respellTexts(text, (each) => (spellsMissing(each) ? '' : each)) : text;
}

/** In a column of booleans, `NA` is missing and `TRUE` beside `true` is one value. A lone spelling is kept. */
export function* settleBooleans(text: CodedText): Steps<CodedText> {
  const settled = yield* dropMissingWords(text, spellsBoolean);
  const { texts } = settled;
  const isMixed = texts.every(spellsBoolean) && new Set(texts.map(foldSpelling)).size < texts.length;
  return isMixed ? yield* respellTexts(settled, foldSpelling) : settled;
}
