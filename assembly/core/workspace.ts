// A workspace starts with its records, in a fixed room, so that its layout can be measured before its buffers exist.

import { Carver } from './carver';
import { Records } from './span';

export const RECORD_BYTES = 16384;

/** Clears the records, and gives a carver for them and one for the buffers. */
export function openCarvers(workspace: usize): Records<Carver> {
  memory.fill(workspace, 0, RECORD_BYTES);
  const carvers = changetype<Records<Carver>>(workspace + RECORD_BYTES - 16);
  carvers[0].end = workspace as f64;
  carvers[1].end = (workspace as f64) + RECORD_BYTES;
  return carvers;
}

export function newRecord<Item>(records: Carver): Item {
  return records.records<Item>(1)[0];
}
