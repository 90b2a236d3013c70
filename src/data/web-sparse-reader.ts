// In a page, `treefit/predict` has no room for the readers of sparse data. The main entry brings them.

import { TreefitError } from '../core/errors.js';
import type * as node from './node-sparse-reader.js';

function refuse(): never {
  throw new TreefitError('INVALID_DATA', "Sparse data needs `load` from 'treefit'.");
}

export const sparseReader: typeof node.sparseReader = {
  openSparseMatrix: refuse,
  *fillZeros(columns, records) {
    yield;
    return records ? refuse() : columns;
  },
};
