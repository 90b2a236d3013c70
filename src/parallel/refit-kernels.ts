import type { RefitsExports } from '../kernel/exports.generated.js';
import { BINARY } from '../kernel/refits.generated.js';
import { addKernels } from './runtime.js';

/** The kernels of pruning by other rows, kept targets and quantiles. */
export const refitKernels = (): RefitsExports => addKernels(BINARY);
