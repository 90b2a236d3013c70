// A column is shuffled with all that is derived from it. The kernels find those features as a chain.

import type { Schema } from '../data/schema.js';
import { sourcesOf } from '../features/columns.js';
import type { Region } from '../kernel/arena.js';
import type { Pointer } from '../kernel/exports.generated.js';

export interface Chains {
  /** The `ChainLink` of each feature. */
  readonly links: Pointer;
  /** Maps a column to the first feature of its chain. */
  readonly firsts: ReadonlyMap<number, number>;
}

/** `indexes` lists the schema's features that the kernels will see. A combination goes with its first column. */
export function linkChains(
  region: Region,
  schema: Schema,
  indexes: readonly number[] = [...schema.features.keys()],
): Chains {
  const links = new Int32Array(indexes.length * 2);
  const firsts = new Map<number, number>();
  for (const [feature, index] of indexes.entries()) {
    const [column] = sourcesOf(schema, index);
    const first = firsts.get(column) ?? feature;
    firsts.set(column, first);
    links[feature * 2] = first;
    links[feature * 2 + 1] = first === feature ? -1 : links[first * 2 + 1];
    if (first !== feature) links[first * 2 + 1] = feature;
  }
  return { links: region.copyIn(links), firsts };
}
