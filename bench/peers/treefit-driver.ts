// treefit's side of the comparison, in a process of its own like each peer.
import { createInterface } from 'node:readline';
import { fit, type Model } from 'treefit';
import { predictBatch } from '../predict-batch.js';
import { score } from '../score.js';
import { type DataSet, loadSet } from '../sets.js';
import type { Commands, Timing } from './protocol.js';

let set: DataSet;
let latest: { model: Model; threads: number } | undefined;

function fitted(): NonNullable<typeof latest> {
  if (!latest) throw new Error('No model has been fitted.');
  return latest;
}

async function timed<Result>(call: () => Promise<Result>): Promise<[Result, Timing]> {
  const cpuStarted = process.cpuUsage();
  const started = performance.now();
  const result = await call();
  const seconds = (performance.now() - started) / 1000;
  const { user, system } = process.cpuUsage(cpuStarted);
  return [result, { seconds, cpuSeconds: (user + system) / 1e6 }];
}

const commands: Commands = {
  async load({ name, options }) {
    set = await loadSet(name, options);
    return {};
  },
  async fit({ algorithm, trees, threads, seed }) {
    latest = undefined;
    const options = { ...set.options, algorithm, nEstimators: trees, threads, seed };
    const [model, timing] = await timed(() => fit(set.train, options));
    latest = { model, threads };
    return timing;
  },
  async predict() {
    const { model, threads } = fitted();
    const [predicted, timing] = await timed(() => predictBatch(model, set.test, threads));
    return { ...timing, score: score(set.options.task, set.test[set.options.target], predicted) };
  },
  size: async () => ({ bytes: fitted().model.toBytes().length }),
  peak: async () => ({ bytes: process.resourceUsage().maxRSS * 1024 }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(await commands[request.command as keyof Commands](request.arguments)));
}
