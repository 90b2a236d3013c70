import { nextTurn } from '../core/node-turn.js';
import type { Steps } from '../core/steps.js';
import { type Engine, runHere, type Step, type Work } from './work.js';

const LONGEST_TURN_MILLISECONDS = 5;

// All calls share one turn. With one each, twenty of them would hold the event loop twenty times as long.
let spent = 0;
let lastInLine: Promise<void> = Promise.resolve();

/** Calls queue up, and each gets a round of the event loop to itself. */
function waitForTurn(): Promise<void> {
  lastInLine = lastInLine.then(async () => {
    await nextTurn();
    spent = 0;
  });
  return lastInLine;
}

/** Runs a short action on the calling thread: now, or after the event loop has turned if the turn is spent. */
export async function inTurn<Result>(action: () => Result | Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (spent > LONGEST_TURN_MILLISECONDS) await waitForTurn();
  signal?.throwIfAborted();
  const start = performance.now();
  try {
    return action();
  } finally {
    spent += performance.now() - start;
  }
}

/** For what needs no engine, and so need not wait for the kernels to compile. */
export async function driveSteps<Result>(steps: Steps<Result>, signal?: AbortSignal): Promise<Result> {
  for (;;) {
    const { done, value } = await inTurn(() => steps.next(), signal);
    if (done) return value;
  }
}

/** Runs a step somewhere else, or declines by returning nothing. */
export type Offload = (step: Step) => Promise<void> | undefined;

// V8 marks in short steps only what it can reach without the stack, and the rest in one pause. Our buffers start a
// collection, so were the caller's million records not reachable from here, that pause could last a second.
const underWay = new Set<Work<unknown>>();

/** Drives work to its end, letting the event loop turn and checking `signal` as it goes. */
export async function driveWork<Result>(
  engine: Engine,
  work: Work<Result>,
  signal?: AbortSignal,
  offload?: Offload,
): Promise<Result> {
  underWay.add(work);
  try {
    for (;;) {
      const { done, value } = await inTurn(() => work.next(), signal);
      if (done) return value;
      if (value) await (offload?.(value) ?? driveHere(engine, value, signal, offload));
    }
  } finally {
    underWay.delete(work);
    work.return(undefined as Result);
  }
}

function driveHere(engine: Engine, step: Step, signal?: AbortSignal, offload?: Offload): Promise<void> {
  return 'until' in step ? step.until : driveWork(engine, runHere(engine, step), signal, offload);
}
