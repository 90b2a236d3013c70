// Chooses the words of a text column. The targets have no say, so the choice flatters no out-of-bag score.

import type { Steps } from '../../core/steps.js';
import type { CodedText } from '../../data/column.js';
import { inSlices, PARSE_COST } from '../../data/slices.js';
import { listWords } from '../../features/words.js';

/** A rarer word could be a name or a secret, and is too rare to learn from. */
export const LEAST_WORD_ROWS = 10;
/** Each word is a dense feature, so very long data gets fewer. */
const MOST_WORD_CELLS = 2 ** 27;

/** The words that are in the most rows, commonest first. A word that is in every row tells nothing. */
export function* chooseWords({ codes, texts }: CodedText, mostWords: number): Steps<string[]> {
  const rowsOfCode = new Uint32Array(texts.length + 1);
  yield* inSlices(codes.length, (start, end) => {
    for (let row = start; row < end; row++) rowsOfCode[codes[row]]++;
  });
  const tallies = new Map<string, { rows: number; lastText: number }>();
  const countWords = (start: number, end: number): void => {
    for (let text = start; text < end; text++) {
      const rows = rowsOfCode[text + 1];
      for (const word of rows > 0 ? listWords(texts[text]) : []) {
        const tally = tallies.get(word);
        if (!tally) tallies.set(word, { rows, lastText: text });
        else if (tally.lastText !== text) {
          tally.rows += rows;
          tally.lastText = text;
        }
      }
    }
  };
  yield* inSlices(texts.length, countWords, PARSE_COST);
  return [...tallies]
    .filter(([, { rows }]) => rows >= LEAST_WORD_ROWS && rows < codes.length)
    .sort(([leftWord, left], [rightWord, right]) => right.rows - left.rows || (leftWord < rightWord ? -1 : 1))
    .slice(0, Math.min(mostWords, MOST_WORD_CELLS / codes.length))
    .map(([word]) => word);
}
