// The caller's side of a call. It polls for replies, so a reconnection cannot lose one. A Redis list, the bell, says when to poll.
// Whatever the server loses, the sign is the same: a job that is neither on the queue nor answered. That job is ordered again.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { TreefitError } from '../core/errors.js';
import type { Executor, Order, Parcel, Session, Shared } from '../core/executor.js';
import { onAbort } from '../parallel/on-abort.js';
import { MissingChunkError, readChunks } from './chunks.js';
import peers from './peers.cjs';
import { loadPeers, type Server, unavailable } from './server.js';
import { type Ask, type JobData, KEY_SECONDS, Store } from './store.js';
import { Uploads } from './uploads.js';

/** The caller asks for replies after this long even if the bell is silent, as it is on a broken connection. */
const BELL_SECONDS = 1;
const WATCH_MILLISECONDS = 250;
/** Asking costs processor time, so the pauses grow with the wait since the last order, up to `MOST_SLACK` times. */
const SLACK_MILLISECONDS = 2500;
const MOST_SLACK = 8;
/** The server sends the next replies while the caller checks one. */
const READS_AT_ONCE = 3;
/** What cannot be removed in this time is left to expire. */
const CLOSE_MILLISECONDS = 2000;
/** A failover loses a job once or twice. A server that goes on losing it is evicting keys. */
const MOST_LOSSES = 3;

export interface Link {
  readonly server: Server;
  readonly queue: string;
  readonly waitSeconds: number;
}

interface PendingJob {
  readonly id: string;
  readonly data: JobData;
  readonly resolve: (reply: Parcel) => void;
  isSubmitted: boolean;
  losses: number;
}

class QueueSession implements Session {
  workers: readonly number[] = [];
  readonly #link: Link;
  readonly #client: Redis;
  /** Waiting for the bell blocks a connection, so it has one of its own. */
  readonly #listener: Redis;
  readonly #queue: Queue<JobData>;
  readonly #store: Store;
  readonly #call = randomUUID();
  /** Aborted by the first failure, or at the end. */
  readonly #stopper = new AbortController();
  readonly #jobs = new Map<string, PendingJob>();
  readonly #uploads: Uploads;
  #lastWorkerSeen = performance.now();
  #lastOrdered = performance.now();
  #lastServed = performance.now();
  /** The latest fault that the client has yet to mend. */
  trouble: Error | undefined;
  #count = 0;
  #ringing: Promise<unknown> | undefined;

  constructor(link: Link, client: Redis, queue: Queue<JobData>) {
    this.#link = link;
    this.#client = client;
    this.#listener = link.server.createClient(() => {});
    this.#queue = queue;
    const ask: Ask = (request) => this.#ask(request);
    this.#store = new Store(client, link.queue, ask);
    this.#uploads = new Uploads(this.#store, ask);
  }

  async start(): Promise<void> {
    await this.#ask(() => this.#store.openCall(this.#call));
    const renewal = Math.min(this.#link.waitSeconds, KEY_SECONDS / 10) * 1000;
    this.#repeat(
      () => this.#pause(renewal),
      () => Promise.all([this.#ask(() => this.#store.renewCall(this.#call)), this.#uploads.renew()]),
    );
    while (!(await this.#countWorkers())) await this.#pause(WATCH_MILLISECONDS);
    this.#repeat(
      () => this.#waitForBell(),
      () => this.#takeReplies(),
    );
    this.#repeat(
      () => this.#pause(this.#slacken(WATCH_MILLISECONDS)),
      () =>
        Promise.all([this.#countWorkers(), this.#checkFailures(), this.#repeatLost().then(() => this.#checkService())]),
    );
  }

  share(parcel: Parcel): Promise<Shared> {
    return this.#uploads.share(parcel);
  }

  run(order: Order): Promise<Parcel> {
    const id = `${this.#call}-${this.#count++}`;
    this.#lastOrdered = performance.now();
    const data = { version: peers.version, call: this.#call, ...order };
    const submit = (resolve: PendingJob['resolve'], reject: (reason: unknown) => void): void => {
      const job = { id, data, resolve, isSubmitted: false, losses: 0 };
      this.#jobs.set(id, job);
      this.#submit(job).catch(reject);
    };
    return this.#untilStopped(() => new Promise(submit));
  }

  async close(): Promise<void> {
    this.#stopper.abort();
    this.#listener.disconnect();
    if (this.#client.status !== 'ready') return;
    const removals = Promise.allSettled([
      this.#store.closeCall(this.#call),
      this.#uploads.releaseAll(),
      ...Array.from(this.#jobs.keys(), (id) => this.#queue.remove(id)),
    ]);
    await Promise.race([removals, sleep(CLOSE_MILLISECONDS, null, { ref: false })]);
  }

  async #submit(job: PendingJob): Promise<void> {
    await this.#ask(() => this.#queue.add(job.data.task, job.data, { jobId: job.id }));
    job.isSubmitted = true;
  }

  /** Opens the call again if the server has lost its key, since workers would discard its jobs. */
  async #listReplies(): Promise<string[]> {
    const fields = await this.#ask(() => this.#store.listReplies(this.#call));
    if (!fields) await this.#ask(() => this.#store.openCall(this.#call));
    return fields ?? [];
  }

  async #takeReply({ id, resolve }: PendingJob): Promise<void> {
    try {
      resolve(await readChunks(this.#store.readReply(this.#call, id)));
      this.#jobs.delete(id);
      this.#lastServed = performance.now();
    } catch (error) {
      if (error instanceof MissingChunkError) await this.#ask(() => this.#store.dropReplies(this.#call, [id]));
      else throw new TreefitError('WORKER_FAILED', `A worker's reply cannot be read (${(error as Error).message}).`);
    }
  }

  #waitForBell(): Promise<unknown> {
    this.#ringing ??= this.#store
      .waitForBell(this.#listener, this.#call, BELL_SECONDS)
      .catch(() => sleep(WATCH_MILLISECONDS, null, { ref: false }))
      .finally(() => (this.#ringing = undefined));
    return Promise.race([this.#ringing, this.#pause(2000 * BELL_SECONDS)]);
  }

  async #takeReplies(): Promise<void> {
    const fields = await this.#listReplies();
    const answered = fields.flatMap((id) => this.#jobs.get(id) ?? []).values();
    const take = async (): Promise<void> => {
      for (const job of answered) await this.#takeReply(job);
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, take));
    // The second reply of a job that was repeated goes too.
    const spent = fields.filter((field) => !this.#jobs.has(field.split(':')[0]));
    if (spent.length > 0) await this.#ask(() => this.#store.dropReplies(this.#call, spent));
  }

  async #countWorkers(): Promise<boolean> {
    const { server, queue, waitSeconds } = this.#link;
    const workers = await this.#ask(() => this.#store.listWorkers());
    if (workers.length > 0) [this.workers, this.#lastWorkerSeen] = [workers, performance.now()];
    if (performance.now() - this.#lastWorkerSeen < waitSeconds * 1000) return workers.length > 0;
    const problem = `No worker has served the queue "${queue}" at ${server.address} for ${waitSeconds} s.`;
    throw unavailable(`${problem} Start one with: treefit worker --redis <url>`);
  }

  /** Workers may be present and take no job: the queue is paused, or the server refuses them. */
  async #checkService(): Promise<void> {
    const { server, queue, waitSeconds } = this.#link;
    const [active, isPaused] = await this.#ask(() =>
      Promise.all([this.#queue.getRanges(['active'], 0, -1), this.#queue.isPaused()]),
    );
    // The jobs of other calls are worth waiting behind, unless a pause will keep this call's from following them.
    const isServed = this.#jobs.size === 0 || active.some((id) => !isPaused || this.#jobs.has(id));
    if (isServed) this.#lastServed = performance.now();
    if (performance.now() - this.#lastServed < waitSeconds * 1000) return;
    const problem = `No worker has taken a job from the queue "${queue}" at ${server.address} for ${waitSeconds} s.`;
    throw unavailable(`${problem} ${isPaused ? 'The queue is paused: resume it.' : 'See what the workers print.'}`);
  }

  async #checkFailures(): Promise<void> {
    const failed = (await this.#ask(() => this.#queue.getRanges(['failed'], 0, -1))).find((id) => this.#jobs.has(id));
    const job = failed && (await this.#ask(() => this.#queue.getJob(failed)));
    if (job) throw new TreefitError('WORKER_FAILED', `A job on the queue failed: ${job.failedReason}`);
  }

  /** A worker stores its reply before the job leaves the queue, so the queue must be read first. */
  async #findLost(): Promise<PendingJob[]> {
    const submitted = [...this.#jobs.values()].filter(({ isSubmitted }) => isSubmitted);
    const queued = new Set(await this.#ask(() => this.#queue.getRanges(['wait', 'active', 'failed'], 0, -1)));
    const gone = submitted.filter(({ id }) => !queued.has(id));
    const answered = new Set(gone.length > 0 ? await this.#listReplies() : []);
    return gone.filter(({ id }) => !answered.has(id) && this.#jobs.has(id));
  }

  async #repeatLost(): Promise<void> {
    const lost = await this.#findLost();
    if (lost.length === 0) return;
    if (lost.some((job) => ++job.losses > MOST_LOSSES)) {
      const problem = `The Redis server at ${this.#link.server.address} has lost a job, its data or its reply ${MOST_LOSSES + 1} times.`;
      throw unavailable(`${problem} Check that it has room, and that its maxmemory-policy is noeviction.`);
    }
    await this.#uploads.restore(new Set(lost.flatMap(({ data }) => data.data)));
    await Promise.all(lost.map((job) => this.#submit(job)));
    this.#lastServed = performance.now();
  }

  readonly #fail = (reason: unknown): void => this.#stopper.abort(reason);

  #slacken(milliseconds: number): number {
    return (
      milliseconds * Math.min(MOST_SLACK, Math.max(1, (performance.now() - this.#lastOrdered) / SLACK_MILLISECONDS))
    );
  }

  #repeat(wait: () => Promise<unknown>, action: () => Promise<unknown>): void {
    const loop = async (): Promise<never> => {
      for (;;) await this.#untilStopped(wait).then(action);
    };
    loop().catch(this.#fail);
  }

  /** The connection keeps the process alive while the call lasts, and no timer does after it. */
  #pause(milliseconds: number): Promise<void> {
    return this.#untilStopped(() => sleep(milliseconds, undefined, { ref: false }));
  }

  #untilStopped<Result>(action: () => Promise<Result>): Promise<Result> {
    const { signal } = this.#stopper;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const stopListening = onAbort(signal, () => reject(signal.reason));
      action().then(resolve, reject).finally(stopListening);
    });
  }

  /** A request that is refused, or not answered in time, ends the session. */
  #ask<Result>(request: () => Promise<Result>): Promise<Result> {
    const { server, waitSeconds } = this.#link;
    const giveUp = (error: unknown): void => {
      const problem = `The Redis server at ${server.address} failed during the call (${server.explain(error)}).`;
      this.#fail(unavailable(`${problem} Check the server, and train again.`));
    };
    const explainSilence = (): string =>
      `no answer in ${waitSeconds} s${this.trouble ? `, after ${server.explain(this.trouble)}` : ''}`;
    const timer = setTimeout(() => giveUp(explainSilence()), waitSeconds * 1000);
    const answer = async (): Promise<Result> => {
      const result = await new Promise<Result>((resolve) => request().then(resolve, giveUp));
      this.trouble = undefined;
      return result;
    };
    return this.#untilStopped(answer).finally(() => clearTimeout(timer));
  }
}

export function openSession(link: Link, ended: AbortSignal): ReturnType<Executor['open']> {
  let client: Redis | undefined;
  let session: QueueSession | undefined;

  async function start(): Promise<Session> {
    const { Queue } = loadPeers().bullmq;
    client = link.server.createClient((error) => {
      if (session) session.trouble = error;
    });
    await link.server.connect(client, link.waitSeconds);
    ended.throwIfAborted();
    // BullMQ's check of the server sends INFO, which a user may be denied, and would log its advice.
    const queue = new Queue<JobData>(link.queue, { connection: client, skipVersionCheck: true }).on('error', () => {});
    session = new QueueSession(link, client, queue);
    await session.start();
    return session;
  }

  async function closeAtEnd(): Promise<void> {
    await new Promise<void>((resolve) => onAbort(ended, resolve));
    await session?.close();
    client?.disconnect();
  }

  return { session: start(), closed: closeAtEnd() };
}
