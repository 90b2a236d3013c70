// The kernels of training include those of prediction, which a page need not then download twice.

export { BINARY as LOCAL_BINARY } from './training.generated.js';
