import { openSparseMatrix } from './sparse-matrix.js';
import { fillZeros } from './sparse-records.js';

export const sparseReader = { openSparseMatrix, fillZeros };
