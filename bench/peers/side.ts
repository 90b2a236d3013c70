import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { pythonFor } from './environments.js';
import type { Commands, Job, SideName, Timing } from './protocol.js';

/** One library in a process of its own. It idles between requests, so sides that are asked in turn never compete. */
export interface Side extends Commands {
  readonly name: SideName;
  stop(): Promise<void>;
}

// Settings that would tie a peer to other kernels or fewer threads than it picks by itself.
const PEER_RESTRICTIONS = /^(OPENBLAS_|OMP_|MKL_)/;

const beside = (file: string): string => fileURLToPath(new URL(file, import.meta.url));

function commandLine(name: SideName): string[] {
  if (name === 'treefit') return [process.execPath, beside('treefit-launcher.js')];
  return [pythonFor(name), beside('driver.py'), name];
}

/** More CPU time than its threads can supply shows that a side took more threads than it was given. */
function checkThreads(name: SideName, { threads }: Job, timing: Timing): Timing {
  // The slack is for compilers and collectors, which run beside the work.
  if (timing.cpuSeconds > (threads + 0.25) * timing.seconds + 0.5) {
    const used = (timing.cpuSeconds / timing.seconds).toFixed(2);
    console.error(`warning: ${name} kept ${used} cores busy but was given ${threads}.`);
  }
  return timing;
}

function startSide(name: SideName): Side {
  const [program, ...flags] = commandLine(name);
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !PEER_RESTRICTIONS.test(key)));
  const child = spawn(program, flags, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('close', (code, signal) => resolve(signal ?? `exit code ${code}`));
  });
  // A process that died is reported by the missing reply, with its exit code.
  child.stdin.on('error', () => {});
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function ask<Reply>(command: keyof Commands, values: object = {}): Promise<Reply> {
    child.stdin.write(`${JSON.stringify({ command, arguments: values })}\n`);
    const reply = await replies.next();
    if (reply.done) throw new Error(`${name} stopped during "${command}" (${await ended}).`);
    return JSON.parse(reply.value);
  }

  return {
    name,
    load: (source) => ask('load', source),
    fit: async (job) => checkThreads(name, job, await ask('fit', job)),
    predict: () => ask('predict'),
    size: () => ask('size'),
    peak: () => ask('peak'),
    async stop() {
      child.stdin.end();
      await ended;
    },
  };
}

/** Lends fresh processes to `use`, and waits for them to end. */
export async function withSides<Result>(
  names: readonly SideName[],
  use: (sides: Side[]) => Promise<Result>,
): Promise<Result> {
  const sides = names.map(startSide);
  try {
    return await use(sides);
  } finally {
    await Promise.all(sides.map((side) => side.stop()));
  }
}
