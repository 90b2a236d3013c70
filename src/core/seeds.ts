import seedrandom from 'seedrandom';

/** Depends on nothing but its arguments, so a tree is the same whenever and wherever it is grown. */
export function treeSeed(seed: number, tree: number): bigint {
  const random = seedrandom.alea(`${seed}:${tree}`);
  return (BigInt(random.int32()) << 32n) ^ BigInt(random.int32() >>> 0);
}
