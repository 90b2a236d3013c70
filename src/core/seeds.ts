import alea from 'seedrandom/lib/alea.js';

/** Depends on nothing but its arguments, so a tree is the same whenever and wherever it is grown. */
export function treeSeed(seed: number, tree: number): bigint {
  const random = alea(`${seed}:${tree}`);
  return (BigInt(random.int32()) << 32n) ^ BigInt(random.int32() >>> 0);
}
