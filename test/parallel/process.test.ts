import { expect, test } from 'vitest';
import { POOLED_FIT, POOLED_FIT_OUTPUT, repository, run, runScript } from '../oracles/processes';

const IMPORTED = `import { fit } from 'treefit';${POOLED_FIT}`;

test('a process waits for its fit, prints nothing of its own, and ends by itself', () => {
  expect(runScript({ 'main.mjs': IMPORTED })).toEqual({ stdout: POOLED_FIT_OUTPUT, stderr: '' });
});

test('require() gives a working pool', () => {
  expect(runScript({ 'main.cjs': `const { fit } = require('treefit');${POOLED_FIT}` }).stdout).toBe(POOLED_FIT_OUTPUT);
});

test('a first small fit needs no thread, and later ones give the same model on the pool', () => {
  const { stdout } = runScript({
    'main.mjs': `
      import { fit } from 'treefit';
      let hasThreads = false;
      process.on('worker', () => (hasThreads = true));
      const x = Float64Array.from({ length: 1000 }, (_, row) => Math.sin(row));
      const train = async () => String((await fit({ x }, { target: x.map((value) => value * value), threads: 2 })).toBytes());
      const first = await train();
      console.log(hasThreads);
      for (let again = 0; again < 8; again++) if ((await train()) !== first) console.log('another model');
      console.log(hasThreads);`,
  });
  expect(stdout).toBe('false\ntrue\n');
});

test('the kernels of inspection come back with the threads after a quiet spell', () => {
  const { stdout } = runScript({
    'main.mjs': `
      import { explain, fitSync } from 'treefit';
      const wait = setTimeout;
      let endSpell;
      globalThis.setTimeout = (action, milliseconds) => {
        if (milliseconds >= 10000) endSpell = action;
        return wait(action, milliseconds);
      };
      const workers = [];
      process.on('worker', (worker) => workers.push(worker));
      const x = Float64Array.from({ length: 3000 }, (_, row) => Math.sin(row));
      const model = fitSync({ x }, { target: x.map((value) => value * value), nEstimators: 10 });
      const inspect = async () => JSON.stringify(await explain(model, { x }, { threads: 2 }));
      const first = await inspect();
      const started = workers.length;
      endSpell();
      console.log(first === (await inspect()), started > 0, workers.length > started);`,
  });
  expect(stdout).toBe('true true true\n');
});

// Workers inherit Node's flags, and refuse to load a file under this one.
test('the pool starts under --input-type', () => {
  expect(run(process.execPath, ['--input-type=module', '--eval', IMPORTED], repository).stdout).toBe(POOLED_FIT_OUTPUT);
});

test('a process ends after an abort, with no listeners added', () => {
  const { stdout } = runScript({
    'main.mjs': `
      const listeners = () => String(process.eventNames().map((name) => String(name) + process.listenerCount(name)));
      console.log('start');
      const before = listeners();
      const { fit } = await import('treefit');
      const x = Float64Array.from({ length: 50000 }, (_, row) => Math.sin(row));
      const controller = new AbortController();
      const onProgress = ({ phase, done }) => phase === 'grow' && done > 0 && controller.abort('stopped');
      const options = { target: x.map((_, row) => Math.cos(row * row)), nEstimators: 2000, threads: 2, maxDepth: 20 };
      await fit({ x }, { ...options, signal: controller.signal, onProgress }).catch(console.log);
      console.log(listeners() === before ? 'unchanged' : listeners());`,
  });
  expect(stdout).toBe('start\nstopped\nunchanged\n');
});
