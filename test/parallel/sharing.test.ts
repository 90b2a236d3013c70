// The rules by which calls share, on work that only says what it needs.

import { Worker } from 'node:worker_threads';
import { expect, test, vi } from 'vitest';
import { driveWork } from '../../src/kernel/drive.js';
import { localEngine } from '../../src/kernel/local-engine.js';
import { runOneJob, withRegion } from '../../src/kernel/work.js';
import { cachedForest } from '../../src/model/predict/forest-cache.js';
import { execute } from '../../src/parallel/execute.js';
import { hasThread } from '../../src/parallel/sharing.js';
import { classifier } from '../model/sample-states.js';
import { treefitError } from '../oracles/assertions';
import { range } from '../oracles/impurity';

const MIB = 2 ** 20;
const nextRound = () => new Promise(setImmediate);

/** Holds its claim until it is told to end. */
function hold(claimedBytes) {
  const controller = new AbortController();
  const holder = { isIn: false, abort: () => controller.abort('aborted') };
  const until = new Promise((resolve) => {
    holder.end = () => Promise.all([resolve(), holder.done]).then(nextRound);
  });
  function* work() {
    yield { claimedBytes };
    yield { claimedBytes };
    holder.isIn = true;
    yield { until };
  }
  holder.done = execute(work, { signal: controller.signal }).catch((reason) => reason);
  return holder;
}

const expectInside = (holders, expected) =>
  expect.poll(() => holders.map(({ isIn }) => Number(isIn))).toEqual(expected);

test('large calls wait in turn for memory, and a small one goes past them', async () => {
  const holders = [300, 300, 300, 300, 3500, 10].map((size) => hold(size * MIB));
  await expectInside(holders, [1, 1, 0, 0, 0, 1]);
  holders[2].abort();
  expect(await holders[2].done).toBe('aborted');
  await holders[0].end();
  await expectInside(holders, [1, 1, 0, 1, 0, 1]);
  await Promise.all([holders[1].end(), holders[3].end()]);
  await expectInside(holders, [1, 1, 0, 1, 1, 1]);
  await Promise.all(holders.map((holder) => holder.end()));
});

test('an abort rejects before the work has stopped, and its memory is kept until it has', async () => {
  const holders = [hold(600 * MIB), hold(600 * MIB)];
  await expectInside(holders, [1, 0]);
  holders[0].abort();
  expect(await holders[0].done).toBe('aborted');
  await nextRound();
  await expectInside(holders, [1, 0]);
  await holders[0].end();
  await expectInside(holders, [1, 1]);
  await holders[1].end();
});

test('jobs wait for a workspace, and fail only if none could ever fit', async () => {
  const job = { name: 'mark-in-bag' };
  const needing = (size) =>
    execute(() => runOneJob({ job, milliseconds: 10, workspaceBytes: size * MIB }, { trees: [] }), { threads: 4 });
  await expect(Promise.all(range(6).map(() => needing(3000)))).resolves.toHaveLength(6);
  await expect(needing(5000)).rejects.toMatchObject(treefitError('LIMIT_EXCEEDED'));
  const isWhole = (engine) =>
    withRegion(engine, function* (region) {
      yield;
      return region.tryAllocate(4090 * MIB) !== undefined;
    });
  expect(await execute(isWhole, {})).toBe(true);
});

// Run from its sources, as from a bundle, the library starts its threads from the embedded script.
test('a job that throws, or whose thread is killed, fails alone', async () => {
  const run = (name, threads) =>
    execute(() => runOneJob({ job: { name }, milliseconds: 10, workspaceBytes: 0 }, { trees: [] }), { threads });
  const failure = (words) => ({ ...treefitError('WORKER_FAILED'), message: expect.stringContaining(words) });
  await expect(run('unheard-of', 1)).rejects.toMatchObject(failure('unheard-of'));
  const spy = vi.spyOn(Worker.prototype, 'postMessage').mockImplementationOnce(function () {
    this.terminate();
  });
  const results = await Promise.allSettled(range(3).map(() => run('mark-in-bag', 2)));
  spy.mockRestore();
  expect(results).toMatchObject([{ reason: failure('exited') }, { status: 'fulfilled' }, { status: 'fulfilled' }]);
});

test.each([
  [[1000], 1000, true],
  [[1000, 1000], 1000, false],
  [[1000, 1000], 10, true],
  [[1000, 1000, 10], 10, false],
  [[1000, 1000, 1000, 100], 10, false],
])('on two threads, with jobs of %j running, one of %d may start: %s', (running, milliseconds, expected) => {
  expect(hasThread(running, milliseconds, 2)).toBe(expected);
});

test('twenty calls share one turn of the event loop, and take it in rotation', async () => {
  let clock = 0;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => clock);
  const steps = [];
  function* work(index) {
    for (let step = 0; step < 10; step++) {
      clock += 4;
      steps.push(index);
      yield;
    }
  }
  const done = Promise.all(range(20).map((index) => driveWork(null, work(index))));
  for (let before = 0; steps.length < 200; await nextRound()) {
    expect(steps.length - before).toBeLessThanOrEqual(4);
    before = steps.length;
  }
  await done;
  spy.mockRestore();
  expect(new Set(steps.slice(0, 50)).size).toBe(20);
});

test('calls that meet a new model together pack it once', async () => {
  const [engine, forest] = [localEngine(), classifier()];
  const entries = await Promise.all(range(5).map(() => driveWork(engine, cachedForest(engine, forest))));
  expect(new Set(entries).size).toBe(1);
});
