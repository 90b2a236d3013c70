// The entry of a pool thread.

import { gainsJob, growClassicJob } from '../jobs/classic.js';
import { cutJob } from '../jobs/cut.js';
import { growJob, markInBagJob } from '../jobs/grow.js';
import { permuteOutOfBagJob, permuteRowsJob } from '../jobs/permute.js';
import { orderRowsJob, rankJob, takeFoldJob } from '../jobs/rank.js';
import type { TrainingExports } from '../kernel/exports.js';
import { instantiate, type Kernel } from '../kernel/instance.js';
import type { Job, Lane } from '../kernel/work.js';
import { packJob } from '../model/packed-forest.js';
import { voteJob } from '../model/totals.js';

export interface Assignment {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly name: string;
  readonly input: unknown;
  readonly lane: Lane;
}

const JOBS: readonly Job<never, unknown, TrainingExports>[] = [
  rankJob,
  orderRowsJob,
  takeFoldJob,
  growJob,
  growClassicJob,
  gainsJob,
  cutJob,
  markInBagJob,
  permuteOutOfBagJob,
  permuteRowsJob,
  packJob,
  voteJob,
];

let kernel: Kernel<TrainingExports> | undefined;

export default function runAssignment({ module, memory, name, input, lane }: Assignment): unknown {
  // A pool serves one memory all its life. The copy that came with this job is sure to know its present size.
  kernel ??= instantiate(module, memory);
  return JOBS.find((job) => job.name === name)?.run({ exports: kernel.exports, memory }, input as never, lane);
}
