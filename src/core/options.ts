export { checkEach, checkOptions, checkRunOptions, checkSettings, impliedTask, refuseOption } from './options/check.js';
export { type Counts, defaultLeafSize, resolveCounts, resolveSettings } from './options/resolve.js';
export type {
  CheckedOptions,
  FitOptions,
  IsolationOptions,
  Progress,
  RunOptions,
  WatchOptions,
} from './options/types.js';
