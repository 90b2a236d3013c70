// All that is kept on the server beside BullMQ's own keys, as docs/queue.md lists it. Every key expires, and every
// command may be sent twice, as it is after a reconnection.

import { setImmediate } from 'node:timers/promises';
import { range } from 'd3-array';
import type { Redis } from 'ioredis';
import type { Order } from '../core/executor.js';
import { CHUNK_BYTES, type FetchChunk } from './chunks.js';

/** A call renews its keys well within this. */
export const KEY_SECONDS = 300;
/** The field of a call's key that keeps it in being while no reply is waiting. */
const OPEN = 'open';

/** A command costs as much as many small chunks, so they travel in batches. */
const BATCH_CHUNKS = 32;
const BATCH_BYTES = 4 * CHUNK_BYTES;

const PUT = `redis.call('HSET', KEYS[1], unpack(ARGV, 2))
  redis.call('EXPIRE', KEYS[1], ARGV[1])`;
const PUT_IF_OPEN = "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], unpack(ARGV)) end";
const END_REPLY = `if redis.call('EXISTS', KEYS[1]) == 0 then return end
  redis.call('HSET', KEYS[1], ARGV[1], '')
  if redis.call('EXISTS', KEYS[2]) == 0 then redis.call('LPUSH', KEYS[2], '') end
  redis.call('EXPIRE', KEYS[2], ARGV[2])`;
const HOLD = `redis.call('SADD', KEYS[2], ARGV[1])
  redis.call('EXPIRE', KEYS[1], ARGV[2])
  redis.call('EXPIRE', KEYS[2], ARGV[2])`;
const RELEASE = `redis.call('SREM', KEYS[2], ARGV[1])
  if redis.call('EXISTS', KEYS[2]) == 0 then redis.call('UNLINK', KEYS[1]) end`;
// Signs a worker in, if one is given, and lists those present. It goes by the server's clock, since others may differ.
const LIST_WORKERS = `local time = redis.call('TIME')
  local now = time[1] + time[2] / 1e6
  if ARGV[1] then
    redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
    redis.call('EXPIRE', KEYS[1], ARGV[3])
  end
  redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
  return redis.call('ZRANGE', KEYS[1], 0, -1)`;
const TAKE_TURN = `local time = redis.call('TIME')
  local now = time[1] + time[2] / 1e6
  redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
  if not redis.call('ZSCORE', KEYS[1], ARGV[1]) and redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[4]) then return 0 end
  redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
  redis.call('EXPIRE', KEYS[1], ARGV[3])
  return 1`;
/** So many downloads fill the server's network. More at once would only make each worker's data come later. */
export const MOST_DOWNLOADS = 4;

export interface JobData extends Order {
  readonly version: string;
  readonly call: string;
}

/** Sends a request, and may watch over it. */
export type Ask = <Result>(request: () => Promise<Result>) => Promise<Result>;

/** Each batch is fields and their chunks, in turn. A chunk's field is `prefix` and its index. */
function* batchChunks(chunks: Iterable<Buffer>, prefix: string, skipped?: ReadonlySet<string>) {
  let batch: (string | Buffer)[] = [];
  let [index, bytes] = [0, 0];
  for (const chunk of chunks) {
    const field = `${prefix}${index++}`;
    if (!skipped?.has(field)) batch.push(field, chunk);
    bytes += chunk.length;
    if (bytes < BATCH_BYTES && batch.length < BATCH_CHUNKS * 2) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  yield batch;
}

export class Store {
  readonly #client: Redis;
  readonly #prefix: string;
  readonly #ask: Ask;

  /** `ask` sends each request of a transfer that takes several. */
  constructor(client: Redis, queue: string, ask: Ask = (request) => request()) {
    this.#ask = ask;
    this.#client = client;
    this.#prefix = `treefit:${queue}`;
  }

  /** Data lasts while it has a holder. Holding it again renews it. */
  hold(name: string, holder: string): Promise<unknown> {
    return this.#client.eval(HOLD, 2, this.#key('data', name), this.#key('holders', name), holder, KEY_SECONDS);
  }

  release(name: string, holder: string): Promise<unknown> {
    return this.#client.eval(RELEASE, 2, this.#key('data', name), this.#key('holders', name), holder);
  }

  /** Sends only the chunks that the server lacks. */
  async putData(name: string, chunks: Iterable<Buffer>): Promise<void> {
    const key = this.#key('data', name);
    const present = new Set(await this.#ask(() => this.#client.hkeys(key)));
    for (const batch of batchChunks(chunks, '', present)) {
      await this.#ask<unknown>(() =>
        batch.length > 0 ? this.#client.eval(PUT, 1, key, KEY_SECONDS, ...batch) : setImmediate(),
      );
    }
  }

  readData(name: string): FetchChunk {
    return this.#read(this.#key('data', name), '');
  }

  openCall(call: string): Promise<unknown> {
    return this.#client.eval(PUT, 1, this.#key('call', call), KEY_SECONDS, OPEN, '');
  }

  renewCall(call: string): Promise<unknown> {
    return this.#client.expire(this.#key('call', call), KEY_SECONDS);
  }

  closeCall(call: string): Promise<unknown> {
    return this.#client.unlink(this.#key('call', call), this.#key('bell', call));
  }

  async isOpen(call: string): Promise<boolean> {
    return (await this.#client.hexists(this.#key('call', call), OPEN)) === 1;
  }

  /** A reply is the fields `job:0`, `job:1` and so on, and last the field `job`. Once a call has ended, none is kept. */
  async putReply(call: string, job: string, chunks: Iterable<Buffer>): Promise<void> {
    const key = this.#key('call', call);
    for (const batch of batchChunks(chunks, `${job}:`)) {
      if (batch.length > 0) await this.#client.eval(PUT_IF_OPEN, 1, key, ...batch);
    }
    await this.#client.eval(END_REPLY, 2, key, this.#key('bell', call), job, KEY_SECONDS);
  }

  /** Blocks `listener` until a reply has come since the last such wait, or for `seconds`. */
  waitForBell(listener: Redis, call: string, seconds: number): Promise<unknown> {
    return listener.blpop(this.#key('bell', call), seconds);
  }

  /** The fields of the replies, or null if the call's key is gone. */
  async listReplies(call: string): Promise<string[] | null> {
    const fields = await this.#client.hkeys(this.#key('call', call));
    return fields.includes(OPEN) ? fields.filter((field) => field !== OPEN) : null;
  }

  readReply(call: string, job: string): FetchChunk {
    return this.#read(this.#key('call', call), `${job}:`);
  }

  dropReplies(call: string, fields: string[]): Promise<unknown> {
    return this.#client.call('HDEL', [this.#key('call', call), ...fields]);
  }

  /** Counts a worker as present for this many seconds more. */
  signIn(worker: string, threads: number, seconds: number): Promise<unknown> {
    const lifetime = Math.ceil(seconds) + KEY_SECONDS;
    return this.#client.eval(LIST_WORKERS, 1, `${this.#prefix}:workers`, `${threads}:${worker}`, seconds, lifetime);
  }

  /** Lets a worker download for this many seconds, unless too many others are. With 0, it only asks, or ends its turn. */
  async takeTurn(worker: string, seconds: number): Promise<boolean> {
    const limits = [seconds, Math.ceil(seconds) + KEY_SECONDS, MOST_DOWNLOADS];
    return (await this.#client.eval(TAKE_TURN, 1, `${this.#prefix}:downloads`, worker, ...limits)) === 1;
  }

  /** The threads of each worker that is present. */
  async listWorkers(): Promise<number[]> {
    const present = (await this.#client.eval(LIST_WORKERS, 1, `${this.#prefix}:workers`)) as string[];
    return present.map((worker) => Math.max(1, Number.parseInt(worker, 10) || 1));
  }

  #key(kind: 'data' | 'holders' | 'call' | 'bell', name: string): string {
    return `${this.#prefix}:${kind}:${name}`;
  }

  /** The chunks must be asked for in order. */
  #read(key: string, prefix: string): FetchChunk {
    let batch: (Buffer | null)[] = [];
    return async (index) => {
      if (index % BATCH_CHUNKS === 0) {
        const fields = range(index, index + BATCH_CHUNKS).map((each) => `${prefix}${each}`);
        batch = await this.#ask(() => this.#client.hmgetBuffer(key, ...fields));
      }
      return batch[index % BATCH_CHUNKS];
    };
  }
}
