// Compiles one module of kernels and embeds its binary in TypeScript, so that no loader has a file to find.
// Its arguments are the file to write, that file's first line, and the compiler's own.

import { writeFile } from 'node:fs/promises';
import asc from 'assemblyscript/asc';
import binaryen from 'assemblyscript/binaryen';
import { BASE, type Binary, ZERO } from '../src/kernel/binary.js';
import { CONSTANT_BYTES } from './modules.js';

/** How the import of the memory starts: two names after their lengths, and its kind. */
const MEMORY_IMPORT = '\x03env\x06memory\x02';

/** The commonest characters of minified JavaScript. Gzip has one code for those and the bytes, so they should agree. */
const COMMON_CHARACTERS = 'etrnsoi(),a.=lucfh:;dmgy[]p?wb0+>Av1`*-NT2CEMOkIx<DjB/LSU3F_46z8VRPW5YGJqKXZH9Q^7@';

function encode(bytes: Uint8Array): Binary {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  const bytesByRank = [...counts.keys()].sort((left, right) => counts[right] - counts[left]);
  const commonDigits = Array.from(COMMON_CHARACTERS, (character) => character.charCodeAt(0) - ZERO);
  const digits = [...new Set([...commonDigits, ...Array(BASE).keys()])];
  const table = Array.from(digits.keys(), (digit) => bytesByRank[digits.indexOf(digit)]);
  const spell = (byte: number): number[] => [BASE + (byte >> 6), byte & 63];
  const write = (written: number[]): string => written.map((digit) => String.fromCharCode(ZERO + digit)).join('');
  return {
    table: write(table.flatMap(spell)),
    codes: write([...bytes].flatMap((byte) => (table.includes(byte) ? table.indexOf(byte) : spell(byte)))),
    sharingAt: Buffer.from(bytes).indexOf(MEMORY_IMPORT) + MEMORY_IMPORT.length,
  };
}

/**
 * A call spills every register, so a function with one caller is inlined however large it is, which the compiler has no
 * flag for.
 */
function inlineSingleCalls(binary: Uint8Array): Uint8Array {
  const module = binaryen.readBinary(binary);
  const features = ['Atomics', 'BulkMemory', 'BulkMemoryOpt', 'NontrappingFPToInt', 'SignExt', 'SIMD128'] as const;
  module.setFeatures(features.reduce((all, name) => all | binaryen.Features[name], binaryen.Features.MVP));
  binaryen.setDebugInfo(process.argv.includes('--debug'));
  binaryen.setOneCallerInlineMaxSize(5000);
  // Sharing out the locals afresh after inlining makes functions more alike, which gzip gains by.
  module.runPasses(['inlining-optimizing', 'ssa-nomerge', 'coalesce-locals', 'reorder-locals']);
  return module.emitBinary();
}

interface SegmentList {
  getNumDataSegments(): number;
  getDataSegmentInfo(segment: number): { offset: number; data: ArrayBuffer };
}

/** Constants past a module's share of the first page would overwrite those of the next module. */
function checkConstants(binary: Uint8Array): void {
  // Binaryen's declarations lack the methods that list segments.
  const module = binaryen.readBinary(binary) as binaryen.Module & SegmentList;
  const shares = Array.from({ length: module.getNumDataSegments() }, (_, index) => {
    const { offset, data } = module.getDataSegmentInfo(module.getDataSegmentByIndex(index));
    return [offset, offset + data.byteLength - 1].map((address) => Math.floor(address / CONSTANT_BYTES));
  });
  if (new Set(shares.flat()).size > 1) throw new Error(`A module has over ${CONSTANT_BYTES} bytes of constants.`);
}

const [output, firstLine, ...flags] = process.argv.slice(2);
let binary: Uint8Array = new Uint8Array();
// Functions that are alike have names that are alike, and gzip does better with them side by side.
const { error } = await asc.main([...flags, '--outFile', 'kernel.wasm', '--runPasses', 'reorder-functions-by-name'], {
  stderr: process.stderr,
  writeFile(name, contents) {
    if (name === 'kernel.wasm') binary = contents as Uint8Array;
  },
});
if (error) throw error;
checkConstants(binary);
const embedded = JSON.stringify(encode(inlineSingleCalls(binary)));
await writeFile(
  output,
  `${firstLine}\nimport type { Binary } from './binary.js';\nexport const BINARY: Binary = ${embedded};\n`,
);
