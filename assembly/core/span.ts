// Typed views of raw pointers. They compile to bare loads and stores, with no length and no checks.

@unmanaged
export class Span<Element> {
  @inline
  get address(): usize {
    return changetype<usize>(this);
  }

  @inline
  @operator('[]')
  read(index: i32): Element {
    return load<Element>(this.addressOf(index));
  }

  @inline
  @operator('[]=')
  write(index: i32, value: Element): void {
    store<Element>(this.addressOf(index), value);
  }

  @inline
  addressOf(index: i32): usize {
    return changetype<usize>(this) + ((index as usize) << alignof<Element>());
  }

  @inline
  from(index: i32): Span<Element> {
    return changetype<Span<Element>>(this.addressOf(index));
  }

  /** The 16 bytes that start at an element. */
  @inline
  vector(index: i32): v128 {
    return v128.load(this.addressOf(index));
  }

  @inline
  setVector(index: i32, value: v128): void {
    v128.store(this.addressOf(index), value);
  }
}

/** Unmanaged records laid end to end. */
@unmanaged
export class Records<Item> {
  @inline
  @operator('[]')
  at(index: i32): Item {
    return changetype<Item>(changetype<usize>(this) + (index as usize) * offsetof<Item>());
  }
}

export function copyRecord<Item>(target: Item, source: Item): void {
  // memory.copy is a call into the engine, which costs more than these few words.
  for (let offset: usize = 0; offset < offsetof<Item>(); offset += 4) {
    store<u32>(changetype<usize>(target) + offset, load<u32>(changetype<usize>(source) + offset));
  }
}

/** Zeroes whole vectors, and up to 48 bytes more. */
export function clearVectors(start: usize, bytes: usize): void {
  const zero = i32x4.splat(0);
  const end = start + bytes;
  for (let address = start; address < end; address += 64) {
    v128.store(address, zero);
    v128.store(address, zero, 16);
    v128.store(address, zero, 32);
    v128.store(address, zero, 48);
  }
}
