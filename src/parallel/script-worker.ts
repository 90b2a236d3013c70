// The worker as a script that needs no other file, for a thread of Node or a Web Worker. It answers each message.

import type { Assignment } from './pool.js';
import type { Reply } from './script-pool.js';
import { listTransfers, runAssignment } from './worker.js';

const port = (globalThis.process?.getBuiltinModule('node:worker_threads').parentPort ?? self) as unknown as MessagePort;

port.addEventListener('message', ({ data }: MessageEvent<Assignment>) => {
  try {
    const output = runAssignment(data);
    port.postMessage({ output } satisfies Reply, [...listTransfers(output)]);
  } catch (failure) {
    port.postMessage({ failure } satisfies Reply);
  }
});
