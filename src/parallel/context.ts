import type { Progress, WatchOptions } from '../core/options.js';
import type { Region } from '../kernel/arena.js';
import type { TrainingExports } from '../kernel/exports.js';
import { type Engine, type Work, withRegion } from '../kernel/work.js';
import { execute, executeSync } from './execute.js';

/** Where some work runs. What it allocates in the region lasts until the work ends. */
export interface Context {
  readonly engine: Engine<TrainingExports>;
  readonly region: Region;
  readonly report: (progress: Progress) => void;
}

function inContext<Result>({ onProgress }: WatchOptions, work: (context: Context) => Work<Result>) {
  return (engine: Context['engine']): Work<Result> =>
    withRegion(engine, (region) => work({ engine, region, report: onProgress ?? (() => {}) }));
}

export function executeInContext<Result>(
  options: WatchOptions,
  work: (context: Context) => Work<Result>,
): Promise<Result> {
  return execute(inContext(options, work), options);
}

export function finishInContext<Result>(options: WatchOptions, work: (context: Context) => Work<Result>): Result {
  return executeSync(inContext(options, work), options);
}
