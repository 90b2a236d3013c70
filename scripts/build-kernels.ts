// Compiles the AssemblyScript and embeds each binary in a module of its own, so that no loader has a file to find.

import { writeFile } from 'node:fs/promises';
import asc from 'assemblyscript/asc';
import { BASE, type Binary, ZERO } from '../src/kernel/binary.js';

/** How the import of the memory starts: two names after their lengths, and its kind. */
const MEMORY_IMPORT = '\x03env\x06memory\x02';

function writeRank(rank: number): string {
  const last = ZERO + (rank % BASE);
  return rank < BASE ? String.fromCharCode(last) : String.fromCharCode(ZERO + BASE + Math.floor(rank / BASE) - 1, last);
}

function encode(bytes: Uint8Array): Binary {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  const bytesByRank = [...counts.keys()].sort((left, right) => counts[right] - counts[left]);
  return {
    bytesByRank,
    digits: Array.from(bytes, (byte) => writeRank(bytesByRank.indexOf(byte))).join(''),
    sharingAt: Buffer.from(bytes).indexOf(MEMORY_IMPORT) + MEMORY_IMPORT.length,
  };
}

async function embed(target: 'training' | 'inference'): Promise<void> {
  let binary: Uint8Array = new Uint8Array();
  const flags = [`assembly/${target}.ts`, '--outFile', 'kernel.wasm', ...process.argv.slice(2)];
  const { error } = await asc.main(flags, {
    stderr: process.stderr,
    writeFile(name, contents) {
      if (name === 'kernel.wasm') binary = contents as Uint8Array;
    },
  });
  if (error) throw error;
  const source = `import type { Binary } from './binary.js';\nexport const BINARY: Binary = ${JSON.stringify(encode(binary))};\n`;
  await writeFile(`src/kernel/${target}.generated.ts`, source);
}

await embed('training');
await embed('inference');
