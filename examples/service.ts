// An HTTP service that goes on answering while it retrains. docs/service.md describes its routes.

import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type FitOptions, fit, type Model, type Progress, readTable, TreefitError } from 'treefit';

const MOST_RECORD_BYTES = 1_000_000;
const MOST_TABLE_BYTES = 50_000_000;

type Answer = [status: number, body: object];
type Route = (request: IncomingMessage, query: URLSearchParams) => Answer | Promise<Answer>;

class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

// A model is immutable, so swapping it is one assignment, and a request that began with the old one ends with it.
let current: { model: Model; version: number } | null = null;
let training: { controller: AbortController; progress: Progress | null } | null = null;
let lastFailure: string | null = null;

async function readBody(request: IncomingMessage, mostBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  // The request is left open, so that a refusal can still be sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > mostBytes) throw new Refusal(413, `The body is over the limit of ${mostBytes} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function parseRecords(body: Buffer): object[] {
  try {
    const records = JSON.parse(String(body));
    if (Array.isArray(records)) return records;
  } catch {}
  throw new Refusal(400, 'The body must be a JSON array of records.');
}

const predict: Route = async (request) => {
  const records = parseRecords(await readBody(request, MOST_RECORD_BYTES));
  if (!current) throw new Refusal(503, 'There is no model yet. POST a table to /train.');
  const { model, version } = current;
  // Unlike `predict`, this lays a new model out on the pool, so that even its first answer does not hold the others.
  return [200, { version, predictions: [...(await model.predictAsync(records))] }];
};

async function retrain(body: Buffer, options: FitOptions): Promise<void> {
  const run: NonNullable<typeof training> = { controller: new AbortController(), progress: null };
  const { signal } = run.controller;
  const onProgress = (progress: Progress): void => {
    run.progress = progress;
  };
  [training, lastFailure] = [run, null];
  try {
    const model = await fit(await readTable(body, { signal }), { ...options, signal, onProgress });
    current = { model, version: (current?.version ?? 0) + 1 };
  } catch (error) {
    lastFailure = (error as Error).message;
  } finally {
    training = null;
  }
}

const startTraining: Route = async (request, query) => {
  const target = query.get('target');
  if (!target) throw new Refusal(400, 'Name the column to predict, as in /train?target=income.');
  const body = await readBody(request, MOST_TABLE_BYTES);
  if (training) throw new Refusal(409, 'A model is being trained. Wait for it, or DELETE /train.');
  const task = (query.get('task') ?? undefined) as FitOptions['task'];
  void retrain(body, { target, task, nEstimators: Number(query.get('trees') ?? 100) });
  return [202, describe()];
};

const stopTraining: Route = () => {
  if (!training) throw new Refusal(409, 'No model is being trained.');
  training.controller.abort(new Error('The training was cancelled.'));
  return [202, {}];
};

function describe(): object {
  return {
    model: current && { version: current.version, features: current.model.features, score: current.model.oob?.score },
    training: training && { ...training.progress },
    lastFailure,
  };
}

const ROUTES = new Map<string, Route>([
  ['POST /predict', predict],
  ['POST /train', startTraining],
  ['DELETE /train', stopTraining],
  ['GET /status', () => [200, describe()]],
]);

async function answer(request: IncomingMessage): Promise<Answer> {
  try {
    // Any web page can make its visitor's browser post to a loopback address.
    if (request.headers.origin) throw new Refusal(403, 'Requests from web pages are not accepted.');
    const [, path, query] = /^([^?]*)(.*)$/s.exec(request.url as string) as string[];
    const route = ROUTES.get(`${request.method} ${path}`);
    if (!route) throw new Refusal(404, `The routes are ${[...ROUTES.keys()].join(', ')}.`);
    return await route(request, new URLSearchParams(query));
  } catch (error) {
    if (error instanceof Refusal) return [error.status, { error: error.message }];
    if (error instanceof TreefitError && error.code !== 'WORKER_FAILED') {
      return [400, { error: error.message, code: error.code }];
    }
    if (!request.readableAborted) console.error(error);
    return [500, { error: 'The service failed. Its log says why.' }];
  }
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request);
  // What is left of a refused body is thrown away, for no longer than the server's `requestTimeout`.
  request.resume();
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(`${JSON.stringify(body, (_, value) => (typeof value === 'bigint' ? String(value) : value))}\n`);
});

// Not HOST, which some shells set to the machine's name.
server.listen(Number(process.env.PORT ?? 8080), process.env.LISTEN_ON ?? '127.0.0.1', () => {
  const { address, port } = server.address() as AddressInfo;
  console.log(`Listening on ${address}, port ${port}`);
});
