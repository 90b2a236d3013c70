// The worker as a script that needs no other file, for a thread of Node or a Web Worker. It answers each message.

import type { Reply, StampedAssignment } from './script-pool.js';
import { listTransfers, runAssignment } from './worker.js';

/** Added by scripts/bundle.ts. */
declare const STAMP: string;

const port = (globalThis.process?.getBuiltinModule('node:worker_threads').parentPort ?? self) as unknown as MessagePort;

port.addEventListener('message', ({ data }: MessageEvent<StampedAssignment>) => {
  try {
    if (data.stamp !== STAMP) throw new Error('its file is from another release of treefit. Copy treefit/worker again');
    const output = runAssignment(data);
    port.postMessage({ output } satisfies Reply, [...listTransfers(output)]);
  } catch (failure) {
    port.postMessage({ failure } satisfies Reply);
  }
});
