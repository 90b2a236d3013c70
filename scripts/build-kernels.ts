// Compiles the AssemblyScript and embeds each binary in a module of its own, so that no loader has a file to find.

import { writeFile } from 'node:fs/promises';
import asc from 'assemblyscript/asc';

async function embed(target: 'training' | 'inference'): Promise<void> {
  let binary: Uint8Array = new Uint8Array();
  const flags = [`assembly/${target}.ts`, '--target', target, '--outFile', 'kernel.wasm', ...process.argv.slice(2)];
  const { error } = await asc.main(flags, {
    stderr: process.stderr,
    writeFile(name, contents) {
      if (name === 'kernel.wasm') binary = contents as Uint8Array;
    },
  });
  if (error) throw error;
  const source = `export const BINARY: string = '${Buffer.from(binary).toString('base64')}';\n`;
  await writeFile(`src/kernel/${target}.generated.ts`, source);
}

await embed('training');
await embed('inference');
