// Reads and writes the records that kernels share with TypeScript. Their layouts are in records.generated.ts.

import type { Pointer } from './exports.generated.js';
import type { Memory } from './instance.js';

type FieldType = `${'Int' | 'Uint'}${8 | 16 | 32}` | `Float${32 | 64}` | `Big${'Int' | 'Uint'}64`;

export interface RecordLayout<Fields> {
  readonly bytes: number;
  readonly fields: { readonly [Name in keyof Fields]: readonly [offset: number, type: FieldType] };
}

/** Writes every field, so a field that is added to the kernel's class fails the build until it is given here. */
export function writeRecord<Fields>(
  memory: Memory,
  pointer: Pointer,
  layout: RecordLayout<Fields>,
  values: NoInfer<Fields>,
): Pointer {
  const view = new DataView(memory.buffer, pointer, layout.bytes);
  for (const name in layout.fields) {
    const [offset, type] = layout.fields[name];
    view[`set${type}`](offset, values[name] as never, true);
  }
  return pointer;
}

/** Reads a field of up to 32 bits, or a float. A boolean is 0 or 1. */
export function readField<Fields>(
  memory: Memory,
  pointer: Pointer,
  layout: RecordLayout<Fields>,
  name: keyof Fields,
): number {
  const [offset, type] = layout.fields[name];
  return new DataView(memory.buffer, pointer, layout.bytes)[`get${type}`](offset, true) as number;
}

/** Changes one field of up to 32 bits, or a float, in a record that has been written. */
export function writeField<Fields>(
  memory: Memory,
  pointer: Pointer,
  layout: RecordLayout<Fields>,
  name: keyof Fields,
  value: number,
): void {
  const [offset, type] = layout.fields[name];
  new DataView(memory.buffer, pointer, layout.bytes)[`set${type}`](offset, value as never, true);
}
