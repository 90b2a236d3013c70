// Steps that few fits take: staging sparse columns, warm starts, pruning, and going over the rows again once trees are grown.

export { cutTrees } from '../../jobs/cut.js';
export { chooseAlpha, countAlphaFolds } from '../choose-alpha.js';
export { deriveAgain } from '../derive/again.js';
export { isolate } from '../isolate.js';
export { keepTargets } from '../keep-targets.js';
export { calibrateQuantiles } from '../quantiles/calibrate.js';
export { sampleSparse } from '../sample-sparse.js';
export { stageSparseColumns } from '../stage/sparse-columns.js';
export { estimateRiskGroups } from '../survival/risk-groups.js';
