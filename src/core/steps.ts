/** Long work on the calling thread, cut into short steps so that `fit` can let the event loop turn between them. */
export type Steps<Result> = Generator<undefined, Result, undefined>;

export function finishSteps<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
