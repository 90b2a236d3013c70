import { TreefitError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';

export function refuseFile(message: string, cause?: unknown): never {
  throw new TreefitError('INVALID_FILE', message, { cause });
}

export function refuseSize(message: string): never {
  throw new TreefitError('LIMIT_EXCEEDED', message);
}

/** `readSource` reports this, like any error of a format's library, as a damaged file. */
export function assertIntact(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

export function checkUnpackedSize(unpacked: number, packed: number, name: string): void {
  const { unpackedBytes, unpackedRatio } = LIMITS;
  if (unpacked <= unpackedBytes || unpacked <= unpackedRatio * packed) return;
  const problem = `${name} unpacks to more than ${unpackedBytes} bytes, and to over ${unpackedRatio} times its size.`;
  refuseSize(`${problem} If that is right, save it without compression.`);
}
