// What a thread of any pool does. It uses nothing of Node's, and is bundled into both kinds of worker script.

import { candidatesJob, lossChangesJob } from '../jobs/alphas.js';
import { beginFitJob, binJob, boostJob, bundleJob, interleaveJob } from '../jobs/boost.js';
import { gainsJob, growClassicJob } from '../jobs/classic.js';
import { listChangesJob, receiveJob } from '../jobs/copy.js';
import { cutJob } from '../jobs/cut.js';
import { preorderJob, sweepJob } from '../jobs/explain.js';
import { growJob, markInBagJob, rowMajorJob } from '../jobs/grow.js';
import { permuteOutOfBagJob, permuteRowsJob } from '../jobs/permute.js';
import { findLeavesJob, listMembersJob, quantilesJob } from '../jobs/quantiles.js';
import { orderRowsJob, rankJob, takeFoldJob } from '../jobs/rank.js';
import { readLinesJob } from '../jobs/read-lines.js';
import { twinsJob } from '../jobs/twins.js';
import type { AllExports } from '../kernel/exports.generated.js';
import { createMemory, instantiate } from '../kernel/instance.js';
import { offerKernels } from '../kernel/local-engine.js';
import type { Job } from '../kernel/work.js';
import { packJob } from '../model/predict/packed-forest.js';
import { voteJob } from '../model/predict/vote.js';
import type { Assignment } from './pool.js';

const JOBS: readonly Job<never, unknown, AllExports>[] = [
  receiveJob,
  listChangesJob,
  rankJob,
  orderRowsJob,
  takeFoldJob,
  twinsJob,
  rowMajorJob,
  growJob,
  growClassicJob,
  gainsJob,
  cutJob,
  candidatesJob,
  lossChangesJob,
  markInBagJob,
  permuteOutOfBagJob,
  permuteRowsJob,
  preorderJob,
  sweepJob,
  binJob,
  bundleJob,
  interleaveJob,
  beginFitJob,
  boostJob,
  findLeavesJob,
  listMembersJob,
  quantilesJob,
  packJob,
  voteJob,
  readLinesJob,
];

const kernels = {} as AllExports;
let moduleCount = 0;
let firstMemory: WebAssembly.Memory | undefined;

export function runAssignment({ modules, localModule, memory: shared, name, input, lane }: Assignment): unknown {
  offerKernels(() => localModule);
  // A pool serves one memory all its life. The copy that came with this job is sure to know its present size.
  firstMemory ??= shared ?? createMemory(true)[0];
  const memory = shared ?? firstMemory;
  while (moduleCount < modules.length) Object.assign(kernels, instantiate(modules[moduleCount++], memory).exports);
  const job = JOBS.find((listed) => listed.name === name);
  if (!job) throw new Error(`it has no job named ${name}`);
  return job.run({ exports: kernels, memory }, input as never, lane);
}

/** A smaller buffer is copied sooner than it is handed over. */
const SMALLEST_TRANSFER_BYTES = 2 ** 16;

/** The large buffers of an output. Copied, they would hold the event loop of the thread that receives them. */
export function listTransfers(output: unknown, found = new Set<ArrayBuffer>()): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(output)) {
    const { buffer, byteLength } = output;
    if (buffer instanceof ArrayBuffer && byteLength >= SMALLEST_TRANSFER_BYTES) found.add(buffer);
  } else if (typeof output === 'object' && output !== null) {
    for (const part of Object.values(output)) listTransfers(part, found);
  }
  return found;
}
