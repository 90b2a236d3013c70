// A model holds no rows. A digest tells whether data that it is given later is what its trees drew from.

import { bytesOf } from '../core/arrays.js';
import { inSlices } from '../data/slices.js';
import type { Work } from '../kernel/work.js';
import { checksum } from '../model/format/node-checksum.js';
import type { Fitting } from './plan.js';

const jsonBytes = (value: unknown): Uint8Array => new TextEncoder().encode(JSON.stringify(value));

/** Covers the rows and all that decides which of them a tree draws. Without a bootstrap, nothing depends on it. */
export function* digestDraws({ data, weights, digests, settings }: Fitting): Work<number> {
  const { seed, bootstrap, maxSamples } = settings;
  if (!bootstrap) return 0;
  let digest = checksum(jsonBytes([seed, maxSamples, digests]));
  for (const numbers of weights ? [data.targets, weights] : [data.targets]) {
    yield* inSlices(numbers.length, (start, end) => {
      digest = checksum(bytesOf(numbers.subarray(start, end)), digest);
    });
  }
  return digest >>> 0;
}

/** A forest of mixed draws must match no later data. */
export function mixDigests(earlier: number, later: number): number {
  return checksum(jsonBytes(earlier), later) >>> 0;
}
