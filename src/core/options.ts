export { checkEach, checkOptions, checkRunOptions, checkSettings, impliedTask, refuseOption } from './options-check.js';
export { type Counts, resolveCounts, resolveSettings } from './options-resolve.js';
export type { FitOptions, Progress, RunOptions, WatchOptions } from './options-types.js';
