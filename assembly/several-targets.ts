// CART and forests for several targets. This is the grower of training.ts, compiled with `TARGETS` for another criterion.

// Exported for the reason given in training.ts, under a name that leaves that module's kernel alone.
export { growNode as growTargetsNode } from './grow/node';
export {
  emitTargetsTree,
  growTargetsTree,
  layOutTargetsWorkspace,
  openTargetsWorkspace,
  planTargets,
} from './grow/targets';
