// A model holds no rows. A digest tells whether data that it is given later is what its trees drew from.

import { bytesOf } from '../core/arrays.js';
import type { EncodedRows } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { denseOf } from '../data/sparse-cells.js';
import type { Work } from '../kernel/work.js';
import { checksum } from '../model/format/node-checksum.js';
import type { Fitting } from './plan.js';

const jsonBytes = (value: unknown): Uint8Array => new TextEncoder().encode(JSON.stringify(value));

function* addNumbers(before: number, numbers: Float64Array | Uint32Array): Work<number> {
  let digest = before;
  yield* inSlices(numbers.length, (start, end) => {
    digest = checksum(bytesOf(numbers.subarray(start, end)), digest);
  });
  return digest >>> 0;
}

/** A digest of the rows, their weights, and the settings that decide which of them a tree draws. */
export function* digestRows({ data, weights, digests, settings: { seed, maxSamples } }: Fitting): Work<number> {
  // A training row's mean target depends on the times too, which are not given again. Its categories stand in for it.
  const ofFeatures = digests.map((digest, index) => {
    const { derivation } = data.schema.features[index];
    if (derivation?.kind !== 'mean') return digest;
    return derivation.sources.map((source) => checksum(bytesOf(denseOf((data.source as EncodedRows).columns[source]))));
  });
  let digest = checksum(jsonBytes([seed, maxSamples, ofFeatures]));
  for (const numbers of [...(data.byTarget ?? [data.targets]), weights, data.events])
    if (numbers) digest = yield* addNumbers(digest, numbers);
  return digest >>> 0;
}

/** A model of release 0.2.0 drew its rows by weight. Its digest lacks this mark, so no data is taken for its draws. */
const markWeighted = (digest: number): number => checksum(jsonBytes('weighted'), digest) >>> 0;

export const markTimeOrdered = (digest: number): number => checksum(jsonBytes('timeOrdered'), digest) >>> 0;

/** Covers all that decides which rows are out of a tree's bag. Without a bootstrap, nothing depends on it. */
export function* digestDraws(fitting: Fitting): Work<number> {
  const { data, weights, settings } = fitting;
  if (!settings.bootstrap) return 0;
  let digest = yield* digestRows(fitting);
  if (weights) digest = markWeighted(digest);
  if (data.groups) digest = yield* addNumbers(digest, data.groups.ofRow);
  return data.times ? markTimeOrdered(digest) : digest;
}

/** A forest of mixed draws must match no later data. */
export function mixDigests(earlier: number, later: number): number {
  return checksum(jsonBytes(earlier), later) >>> 0;
}
