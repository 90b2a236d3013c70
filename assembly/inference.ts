// The kernels that a fitted model needs.

export * from './compact';
// Exported only to keep it a function of its own, which an engine can optimise while a long prediction runs.
export { voteBlock } from './predict/binned';
export { describeBinned, describeShallow } from './predict/forest';
