// WebAssembly as text. Base64 would hide its repeats from gzip, and leave it a third larger. Here each of the
// commonest bytes is one character, and any other is two.

/** Written by scripts/compile-module.ts. */
export interface Binary {
  /** The byte that each digit below `BASE` stands for, spelt out. */
  readonly table: string;
  readonly codes: string;
  /** The offset of the byte that says whether the module's memory is shared. */
  readonly sharingAt: number;
}

/** From the character code of digit 0 to that of the last, all are printable and none ends a string. */
export const ZERO = 40;
export const BASE = 83;

export const [PLAIN_MEMORY, SHARED_MEMORY] = [1, 3];

/** A digit below `BASE` stands for a byte. Any other spells out the top two bits of one, and the next digit the rest. */
export function readBytes(digits: string, table: ArrayLike<number>): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(digits.length);
  let length = 0;
  for (let index = 0; index < digits.length; ) {
    const digit = digits.charCodeAt(index++) - ZERO;
    bytes[length++] = digit < BASE ? table[digit] : (digit - BASE) * 64 + digits.charCodeAt(index++) - ZERO;
  }
  return bytes.subarray(0, length);
}

export function compile({ table, codes, sharingAt }: Binary, isShared: boolean): WebAssembly.Module {
  const bytes = readBytes(codes, readBytes(table, []));
  bytes[sharingAt] = isShared ? SHARED_MEMORY : PLAIN_MEMORY;
  return new WebAssembly.Module(bytes);
}
