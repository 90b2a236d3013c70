// A bud leaves for another job as three runs of bytes: its record, its rows and its samples.

import { Bud, Grower } from './grower';

const enum Part {
  Record,
  Rows,
  Samples,
}

export function handedOverCount(grower: Grower): i32 {
  return grower.handedOverCount;
}

export function handedOverBud(grower: Grower, index: i32): Bud {
  return grower.handedOver[index];
}

/** Where a job puts the bud that it takes over. Its entries keep the place that they had. */
export function firstBud(grower: Grower): Bud {
  return grower.buds[0];
}

export function budPart(grower: Grower, bud: Bud, part: Part): usize {
  if (part === Part.Record) return changetype<usize>(bud);
  const entry = grower.entryIndex(bud.buffer, bud.start);
  return part === Part.Rows ? grower.rows.addressOf(entry) : changetype<usize>(grower.samples[entry]);
}

export function budPartBytes(bud: Bud, part: Part): usize {
  if (part === Part.Record) return offsetof<Bud>();
  return (bud.count as usize) * (part === Part.Rows ? 4 : 16);
}
