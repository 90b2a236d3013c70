import { TreefitError } from '../core/errors.js';
import type * as node from './node-files.js';

export const saveModel: typeof node.saveModel = async () => {
  throw new TreefitError('FILE_ACCESS', '`saveModel` needs Node. In a browser, keep the bytes of `model.toBytes()`.');
};

export const loadModel: typeof node.loadModel = async () => {
  throw new TreefitError('FILE_ACCESS', '`loadModel` needs Node. In a browser, give the bytes of the file to `load`.');
};
