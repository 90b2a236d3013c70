// Columns that one call after another uses. V8 starts a full collection for every 64 MiB of ordinary buffers, and marking
// the caller's million records holds the event loop. It does not count shared buffers, so it would not hurry to free
// them either: they are reused until the process is quiet.

import { afterQuietSpell, LARGE_MEMORY_BYTES, provokeCollection } from '../kernel/idle.js';

/** Free buffers by length, a power of two so that data of other sizes can use them. Untouched pages cost nothing. */
const spare = new Map<number, SharedArrayBuffer[]>();
let quietTimer: ReturnType<typeof setTimeout> | undefined;

function dropSpare(): void {
  const bytes = [...spare].reduce((sum, [length, buffers]) => sum + length * buffers.length, 0);
  spare.clear();
  if (bytes > LARGE_MEMORY_BYTES) provokeCollection();
}

/** The columns that one call has borrowed. */
export class ColumnLoans {
  readonly #buffers: SharedArrayBuffer[] = [];

  /** The numbers are whatever the last borrower left. No result of the call may keep them. */
  readonly borrow = (rowCount: number): Float64Array => {
    const length = 2 ** Math.ceil(Math.log2(rowCount * Float64Array.BYTES_PER_ELEMENT));
    const buffer = spare.get(length)?.pop() ?? new SharedArrayBuffer(length);
    this.#buffers.push(buffer);
    return new Float64Array(buffer, 0, rowCount);
  };

  giveBack(): void {
    if (this.#buffers.length === 0) return;
    for (const buffer of this.#buffers.splice(0)) {
      const alike = spare.get(buffer.byteLength) ?? [];
      spare.set(buffer.byteLength, alike);
      alike.push(buffer);
    }
    clearTimeout(quietTimer);
    quietTimer = afterQuietSpell(dropSpare);
  }
}
