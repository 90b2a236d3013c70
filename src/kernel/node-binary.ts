// The binary with which the main entry predicts on the calling thread. The smaller one compiles sooner.

export { BINARY as LOCAL_BINARY } from './inference.generated.js';
