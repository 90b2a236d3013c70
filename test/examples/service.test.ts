import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { range } from '../oracles/impurity';
import { toCsv } from '../oracles/problems';
import { repository } from '../oracles/processes';

const server = spawn(process.execPath, ['--import', 'tsx', 'examples/service.ts'], {
  cwd: repository,
  env: { PORT: '0' },
  stdio: ['ignore', 'pipe', 'inherit'],
});
let port = '';
beforeAll(async () => {
  [, port] = /^Listening on 127\.0\.0\.1, port (\d+)/.exec(await once(server.stdout, 'data'));
});
afterAll(() => server.kill());

async function ask(route, body, headers) {
  const [method, path] = route.split(' ');
  const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body, headers });
  return { status: response.status, ...(await response.json()) };
}

const size = range(20_000);
const noise = size.map(Math.sin);
const tableOf = (low, high) =>
  toCsv({ size, noise, kind: size.map((row) => (row < 10_000 === row % 20 > 0 ? low : high)) });
const predict = () =>
  ask('POST /predict', JSON.stringify([5, 19_005].map((row) => ({ size: row, noise: noise[row] }))));
const waitFor = (status) => expect.poll(() => ask('GET /status'), { timeout: 100_000 }).toMatchObject(status);
const refusal = (status, words) => ({ status, error: expect.stringContaining(words) });
const FIRST = { status: 200, version: 1, predictions: ['small', 'large'] };

test('it answers with the old model while it retrains, and with the new one when that is ready', async () => {
  expect(await predict()).toMatchObject(refusal(503, '/train'));
  expect(await ask('POST /train?target=kind&trees=10', tableOf('small', 'large'))).toMatchObject({ status: 202 });
  await waitFor({ model: { version: 1, features: ['size', 'noise'] }, training: null });
  expect(await predict()).toEqual(FIRST);

  await ask('POST /train?target=kind&trees=100000', tableOf('a', 'b'));
  await waitFor({ training: { phase: 'grow' } });
  expect(await Promise.all(range(20).map(predict))).toEqual(range(20).fill(FIRST));
  expect(await ask('POST /train?target=kind', 'size,kind')).toMatchObject(refusal(409, 'DELETE'));
  await ask('DELETE /train');
  await waitFor({ model: { version: 1 }, training: null, lastFailure: 'The training was cancelled.' });

  await ask('POST /train?target=colour', tableOf('a', 'b'));
  await waitFor({ model: { version: 1 }, lastFailure: expect.stringContaining('colour') });

  await ask('POST /train?target=kind&trees=10', tableOf('low', 'high'));
  await waitFor({ model: { version: 2 }, lastFailure: null });
  expect(await predict()).toEqual({ status: 200, version: 2, predictions: ['low', 'high'] });
  expect(await ask('POST /predict', '[{ "size": "big", "noise": 0 }]')).toMatchObject(refusal(400, 'big'));
  expect(await ask('POST /predict', '[{ "size": 1 }]')).toMatchObject({ status: 400, code: 'MISSING_COLUMN' });
});

test.each([
  ['POST /predict', '[{', 400, 'JSON array'],
  ['POST /predict', ' '.repeat(3_000_000), 413, '1000000 bytes'],
  ['POST /train', 'size,kind', 400, 'target'],
  ['DELETE /train', undefined, 409, 'No model'],
  ['GET //', undefined, 404, 'POST /predict'],
])('%s is refused, case %#', async (route, body, status, words) => {
  expect(await ask(route, body)).toMatchObject(refusal(status, words));
});

test('a web page cannot use it', async () => {
  expect(await ask('GET /status', undefined, { origin: 'null' })).toMatchObject(refusal(403, 'web pages'));
});
