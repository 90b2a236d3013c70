// Values that differ only as slips of typing do. `Low` and `low` are likely one value, but `a` and `A` may be two grades.

import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { type CodedText, type Column, cellError, isWritten, recode } from './column.js';
import { inSlices, PARSE_COST } from './slices.js';
import { foldSpelling } from './spelling.js';
import { TextCoder } from './text-coder.js';

/** For each text, the index of the commonest that looks like it. Null if no two look alike. */
function* findUsualSpellings({ codes, texts }: CodedText): Steps<Uint32Array | null> {
  const coder = new TextCoder('');
  const groups = new Uint32Array(texts.length);
  const group = (start: number, end: number): void => {
    for (let index = start; index < end; index++) groups[index] = coder.code(`=${foldSpelling(texts[index])}`) - 1;
  };
  yield* inSlices(texts.length, group, PARSE_COST);
  if (coder.texts.length === texts.length) return null;
  const counts = new Uint32Array(texts.length + 1);
  yield* inSlices(codes.length, (start, end) => {
    for (let row = start; row < end; row++) counts[codes[row]]++;
  });
  const usual = new Int32Array(coder.texts.length).fill(-1);
  for (let index = 0; index < texts.length; index++) {
    const best = usual[groups[index]];
    // A tie goes to the spelling that sorts last, so that the order of the rows has no say.
    const lead = best < 0 ? 1 : counts[index + 1] - counts[best + 1];
    if (lead > 0 || (lead === 0 && texts[index] > texts[best])) usual[groups[index]] = index;
  }
  return groups.map((group) => usual[group]);
}

export function* mergeLookAlikes(text: CodedText): Steps<CodedText> {
  const usual = yield* findUsualSpellings(text);
  if (!usual) return text;
  const coder = new TextCoder('');
  const newCodes = usual.map((index) => coder.code(text.texts[index]));
  return { codes: yield* recode(text.codes, newCodes, coder.texts.length), texts: coder.texts };
}

/** Refuses look-alikes in a file until an option settles them. In a program's own data they get a note. */
export function* checkLookAlikes(column: Column, text: CodedText): Steps<string[]> {
  const usual = yield* findUsualSpellings(text);
  if (!usual) return [];
  const index = usual.findIndex((other, index) => other !== index);
  const [rare, common] = [text.texts[index], text.texts[usual[index]]];
  const options = isWritten(column.cells) ? column.cells.style.options : undefined;
  if (!options || options.lookAlikes) {
    return [`${column.title} has both ${showValue(rare)} and ${showValue(common)}, which count as different values.`];
  }
  const advice =
    "Correct it, or read the file with `lookAlikes` set to 'merge' if they are one value, or else to 'keep'.";
  throw cellError(column, text.codes.indexOf(index + 1), rare, `and elsewhere ${showValue(common)}. ${advice}`);
}
