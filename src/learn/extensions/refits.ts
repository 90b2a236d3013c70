// The steps that go over the training rows again once trees are grown, which few fits take.

export { chooseAlpha, countAlphaFolds } from '../choose-alpha.js';
export { isolate } from '../isolate.js';
export { keepTargets } from '../keep-targets.js';
export { calibrateQuantiles } from '../quantiles/calibrate.js';
export { estimateRiskGroups } from '../survival/risk-groups.js';
