import { Records, Span } from './span';

/**
 * Cuts a block that JavaScript allocated into buffers. Sizes are floats, so a layout too large for the address space
 * gives a large size and not a wrapped one. Every buffer has slack for vector loops to run past its end.
 */
@unmanaged
export class Carver {
  end: f64;

  bytes(size: f64): usize {
    const start = this.end;
    this.end = start + ceil(size / 64 + 1) * 64;
    return start as u64 as usize;
  }

  span<Element>(count: f64): Span<Element> {
    return changetype<Span<Element>>(this.bytes(count * (sizeof<Element>() as f64)));
  }

  records<Item>(count: f64): Records<Item> {
    return changetype<Records<Item>>(this.bytes(count * (offsetof<Item>() as f64)));
  }
}

/** It keeps its own place in the first bytes of the block. */
export function openCarver(block: usize): Carver {
  const carver = changetype<Carver>(block);
  carver.end = (block as f64) + 64;
  return carver;
}
