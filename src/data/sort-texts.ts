import type { Steps } from '../core/steps.js';
import { type CodedText, recode } from './column.js';
import { inSlices } from './slices.js';
import { sortRows } from './sort-rows.js';

/** By UTF-16 code unit, which no locale changes. */
export function* sortTexts({ codes, texts }: CodedText): Steps<CodedText> {
  const { length } = texts;
  const order = yield* sortRows(length, (index, other) => texts[index] < texts[other]);
  const sorted: string[] = [];
  const newCodes = new Uint32Array(length);
  yield* inSlices(length, (start, end) => {
    for (let place = start; place < end; place++) newCodes[order[place]] = sorted.push(texts[order[place]]);
  });
  return { codes: yield* recode(codes, newCodes, length), texts: sorted };
}
