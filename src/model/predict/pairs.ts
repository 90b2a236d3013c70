// Reads the probabilities of two classes for a whole batch, which asks what the model is only once.

import { type ModelKind, sumsTrees } from '../kind.js';
import { writePair } from './totals.js';

export type PairReader = (totals: Float64Array, count: number, list: number[][], start: number) => void;

/** What `probabilitiesOf` gives, for a plain model of two classes. The reader overwrites the totals. */
export function createPairReader(kind: ModelKind): PairReader | undefined {
  const { calibration, link, baseScores } = kind.output;
  const isSum = sumsTrees(kind);
  if (kind.schema.classes?.length !== 2 || kind.schema.targets || calibration || (isSum && link !== 'logit'))
    return undefined;
  return (totals, count, list, start) => {
    for (let row = 0, first = 0; row < count; row++, first += 3) {
      if (isSum) writePair(totals[first + 1] + baseScores[0], -Infinity, totals, first);
      const votes = isSum ? 1 : totals[first + 2];
      list[start + row] = [totals[first] / votes, totals[first + 1] / votes];
    }
  };
}
