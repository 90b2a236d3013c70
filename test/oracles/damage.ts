import { crc32 } from 'node:zlib';

const BYTES = [0, 1, 0x7f, 0x80, 0xfe, 0xff, ...Buffer.from('"\\,:[]{}\n9<>')];

export function mutate(original, random) {
  const pick = (count) => Math.floor(random() * count);
  let bytes = Buffer.from(original);
  for (let edits = 1 + pick(3); edits > 0; edits--) {
    const [start, other] = [pick(bytes.length), pick(bytes.length)];
    const end = Math.min(bytes.length, start + 1 + pick(8));
    const kind = pick(10);
    if (kind < 3) bytes[start] ^= 1 << pick(8);
    else if (kind < 5) bytes[start] = BYTES[pick(BYTES.length)];
    else if (kind < 7) bytes.fill(BYTES[pick(BYTES.length)], start, end);
    else if (kind < 9) bytes.copy(bytes, start, other, other + end - start);
    else bytes = Buffer.concat([bytes.subarray(0, start), bytes.subarray(other)]);
  }
  return bytes;
}

/** Makes a model file's length and checksum true again, so that damage reaches the checks behind them. */
export function repair(bytes) {
  bytes.writeBigUInt64LE(BigInt(bytes.length), 12);
  bytes.writeUInt32LE(crc32(bytes.subarray(0, -4)), bytes.length - 4);
  return bytes;
}
