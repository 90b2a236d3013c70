import { openSparseMatrix } from './sparse-matrix.js';
import { fillZeros, refuseGaps } from './sparse-records.js';

export const sparseReader = { openSparseMatrix, fillZeros, refuseGaps };
