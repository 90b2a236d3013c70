import type { Steps } from '../core/steps.js';
import { type CodedText, recode } from './column.js';
import { inSlices, TEXT_COST } from './slices.js';

/** By UTF-16 code unit, which no locale changes. A merge sort, since the engine's own cannot pause. */
export function* sortTexts({ codes, texts }: CodedText): Steps<CodedText> {
  const { length } = texts;
  let order = new Uint32Array(length);
  let merged = new Uint32Array(length);
  for (let index = 0; index < length; index++) order[index] = index;
  for (let width = 1; width < length; width *= 2) {
    let [left, middle, right, stop] = [0, 0, 0, 0];
    const merge = (start: number, end: number): void => {
      for (let place = start; place < end; place++) {
        if (place === stop) {
          left = place;
          right = middle = Math.min(length, place + width);
          stop = Math.min(length, middle + width);
        }
        const takesLeft = right === stop || (left < middle && texts[order[left]] < texts[order[right]]);
        merged[place] = order[takesLeft ? left++ : right++];
      }
    };
    yield* inSlices(length, merge, TEXT_COST);
    [order, merged] = [merged, order];
  }
  const sorted: string[] = [];
  const newCodes = merged;
  yield* inSlices(length, (start, end) => {
    for (let place = start; place < end; place++) newCodes[order[place]] = sorted.push(texts[order[place]]);
  });
  return { codes: yield* recode(codes, newCodes, length), texts: sorted };
}
