import type { Assignment, Pool } from './pool.js';
import { WORKER_STAMP } from './worker.generated.js';

/** The stamp says which script it is for, since a page may serve a copy of the file that it has not kept up to date. */
export type StampedAssignment = Assignment & { readonly stamp: string };
export type Reply = { readonly output: unknown } | { readonly failure: unknown };

/** A thread that runs script-worker.ts, on any platform. */
export interface Thread {
  post(assignment: StampedAssignment): void;
  stop(): unknown;
}

/** `onEnd` must be called if the thread fails to start or dies, once it has stopped. */
export type StartThread = (onReply: (reply: Reply) => void, onEnd: (failure: unknown) => void) => Thread;

/** Starts a thread whenever a job finds none idle. */
export class ScriptPool implements Pool {
  readonly capacity = Infinity;
  readonly #startThread: StartThread;
  readonly #idle = new Set<Thread>();
  readonly #answers = new Map<Thread, (reply: Reply) => void>();

  constructor(startThread: StartThread) {
    this.#startThread = startThread;
  }

  async run(assignment: Assignment): Promise<unknown> {
    const [thread = this.#start()] = this.#idle;
    thread.post({ ...assignment, stamp: WORKER_STAMP });
    this.#idle.delete(thread);
    const reply = await new Promise<Reply>((resolve) => this.#answers.set(thread, resolve));
    if ('failure' in reply) throw reply.failure;
    return reply.output;
  }

  /** It is never outgrown and never breaks down, so a job that is still running is no longer wanted. */
  async close(): Promise<void> {
    await Promise.all([...this.#idle, ...this.#answers.keys()].map((thread) => thread.stop()));
  }

  #start(): Thread {
    const answer = (reply: Reply): void => {
      this.#answers.get(thread)?.(reply);
      this.#answers.delete(thread);
    };
    const thread = this.#startThread(
      (reply) => {
        this.#idle.add(thread);
        answer(reply);
      },
      (failure) => {
        this.#idle.delete(thread);
        answer({ failure });
      },
    );
    return thread;
  }
}
