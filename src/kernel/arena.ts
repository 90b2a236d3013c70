// All allocation in a WebAssembly memory happens here, on the thread that owns it. A memory can never shrink, so one is
// reused for everything.

import { bytesOf } from '../core/arrays.js';
import { TreefitError } from '../core/errors.js';
import type { NumberArray } from '../data/schema.js';
import type { Pointer } from './exports.generated.js';
import { type Memory, PAGE_BYTES } from './instance.js';
import { type RecordLayout, writeRecord } from './record.js';

const ALIGNMENT = 64;
/** The first page holds the kernels' constants. */
const START = PAGE_BYTES;

/** The last page is kept clear, so that no end address wraps to 0. */
const endOf = (mostPages: number): Pointer => (mostPages - 1) * PAGE_BYTES;

export interface Extent {
  start: Pointer;
  end: Pointer;
}

/** The spare line lets vector loops run past an end, and keeps equal columns out of the same cache sets. */
export function footprint(bytes: number): number {
  return (Math.ceil(bytes / ALIGNMENT) + 1) * ALIGNMENT;
}

export class Arena {
  readonly memory: Memory;
  readonly mostPages: number;
  /** Asked to give something back when nothing fits. Returns whether it did. */
  reclaim: () => boolean = () => false;
  onGrowth: () => void = () => {};
  /** In order of address, and never touching. */
  readonly free: Extent[];
  takenBytes = 0;

  constructor(memory: Memory, mostPages: number) {
    this.memory = memory;
    this.mostPages = mostPages;
    this.free = [{ start: START, end: endOf(mostPages) }];
  }

  /** The lowest extent that fits, since low pages are the ones that the process has already paid for. */
  take(bytes: number): Extent | undefined {
    const size = footprint(bytes);
    const index = this.free.findIndex(({ start, end }) => end - start >= size);
    if (index < 0) return this.reclaim() ? this.take(bytes) : undefined;
    const gap = this.free[index];
    const extent = { start: gap.start, end: gap.start + size };
    if (!this.#growTo(extent.end)) return undefined;
    this.takenBytes += size;
    gap.start = extent.end;
    if (gap.start === gap.end) this.free.splice(index, 1);
    return extent;
  }

  giveBack({ start, end }: Extent): void {
    this.takenBytes -= end - start;
    const free = this.free;
    let index = free.findIndex((gap) => gap.start >= end);
    if (index < 0) index = free.length;
    const merged = { start, end };
    if (free[index]?.start === end) merged.end = free.splice(index, 1)[0].end;
    if (free[index - 1]?.end === start) free[index - 1].end = merged.end;
    else free.splice(index, 0, merged);
  }

  #growTo(end: Pointer): boolean {
    const pages = this.memory.buffer.byteLength / PAGE_BYTES;
    const needed = Math.ceil(end / PAGE_BYTES);
    if (needed <= pages) return true;
    try {
      // Growing interrupts every thread, so it is done seldom.
      this.memory.grow(Math.min(this.mostPages, Math.max(needed, pages * 2)) - pages);
    } catch {
      return false;
    }
    this.onGrowth();
    return true;
  }
}

export function countFreeBytes({ mostPages, takenBytes }: Arena): number {
  return endOf(mostPages) - START - takenBytes;
}

export function listTaken({ free, mostPages }: Arena): Extent[] {
  const starts = [START, ...free.map(({ end }) => end)];
  return starts.map((start, index) => ({ start, end: free[index]?.start ?? endOf(mostPages) }));
}

/** Allocations that are released together. */
export class Region {
  readonly arena: Arena;
  readonly extents: Extent[] = [];

  constructor(arena: Arena) {
    this.arena = arena;
  }

  /** The bytes hold whatever their last user left. */
  tryAllocate(bytes: number): Pointer | undefined {
    const extent = this.arena.take(bytes);
    if (extent) this.extents.push(extent);
    return extent?.start;
  }

  allocate(bytes: number): Pointer {
    const pointer = this.tryAllocate(bytes);
    if (pointer !== undefined) return pointer;
    const problem = `The work does not fit in the ${this.arena.mostPages / 2 ** 14} GiB of one WebAssembly memory: ${Math.ceil(bytes / 2 ** 20)} MiB more is needed.`;
    const advice = 'Use Float32Array columns, fewer rows, columns or categories, or fewer fits at once.';
    throw new TreefitError('LIMIT_EXCEEDED', `${problem} ${advice}`);
  }

  copyIn(numbers: NumberArray): Pointer {
    const pointer = this.allocate(numbers.byteLength);
    new Uint8Array(this.arena.memory.buffer, pointer, numbers.byteLength).set(bytesOf(numbers));
    return pointer;
  }

  /** Allocates some records end to end, writes them, and returns the address of the first. */
  copyInRecords<Fields>(layout: RecordLayout<Fields>, records: readonly NoInfer<Fields>[]): Pointer {
    const first = this.allocate(records.length * layout.bytes);
    for (const [index, values] of records.entries())
      writeRecord(this.arena.memory, first + index * layout.bytes, layout, values);
    return first;
  }

  copyInRecord<Fields>(layout: RecordLayout<Fields>, values: NoInfer<Fields>): Pointer {
    return this.copyInRecords(layout, [values]);
  }

  release(): void {
    for (const extent of this.extents.splice(0)) this.arena.giveBack(extent);
  }
}

/** Gives back all but the first bytes of an allocation. As a method, it would weigh on `treefit/predict`. */
export function shrinkAllocation({ arena, extents }: Region, pointer: Pointer, bytes: number): void {
  const extent = extents.findLast(({ start }) => start === pointer) as Extent;
  const rest = { start: pointer + footprint(bytes), end: extent.end };
  extent.end = rest.start;
  if (rest.start < rest.end) arena.giveBack(rest);
}
