export { blend } from '../auto/blend.js';
export { estimateHazard } from '../boost/baseline-hazard.js';
export { runRounds } from '../boost/boost.js';
export { noteUnlisted } from '../boost/interactions.js';
export { runRoundsOfTargets } from '../boost/several-targets.js';
export { judgeHeldOut, stageValidation } from '../boost/validation.js';
export { stageSparse } from '../stage/sparse.js';
