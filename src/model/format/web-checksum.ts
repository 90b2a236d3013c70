// As node-checksum.ts, a byte at a time. A package would be quicker, but adds 1 kB to the download.

const POLYNOMIAL = 0xedb88320;

export function checksum(bytes: Uint8Array, earlier = 0): number {
  const remainders = new Int32Array(256).map((_, byte) => {
    let remainder = byte;
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? POLYNOMIAL : 0);
    return remainder;
  });
  let sum = ~earlier;
  for (let index = 0; index < bytes.length; index++) sum = (sum >>> 8) ^ remainders[(sum ^ bytes[index]) & 255];
  return ~sum;
}
