// The kernels that prune a tree by other rows, keep targets and look up quantiles. No fit needs them by default.

export { addNodeLosses } from './inspect/node-losses';
export { findLeaves, listMembers } from './quantiles/leaves';
export { predictQuantiles, quantileScratchBytes } from './quantiles/search';
