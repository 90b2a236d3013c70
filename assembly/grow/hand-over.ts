// A bud leaves for another job as two runs of bytes: its record and its rows.

import { Bud, Grower } from './grower';

const enum Part {
  Record,
  Rows,
}

export function handedOverCount(grower: Grower): i32 {
  return grower.handedOverCount;
}

export function pausedCount(grower: Grower): i32 {
  return grower.pausedCount;
}

export function handedOverBud(grower: Grower, index: i32): Bud {
  return grower.handedOver[index];
}

/** Where a job puts the bud that it takes over. Its rows keep the place that they had. */
export function firstBud(grower: Grower): Bud {
  return grower.buds[0];
}

export function budPart(grower: Grower, bud: Bud, part: Part): usize {
  return part === Part.Record ? changetype<usize>(bud) : grower.rows.addressOf(bud.start);
}

export function budPartBytes(bud: Bud, part: Part): usize {
  return part === Part.Record ? offsetof<Bud>() : (bud.count as usize) << 2;
}
