import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type * as node from './node-open-file.js';

export const openFile: typeof node.openFile = async (path) => {
  const advice = 'Give a File or the blob of a response, or use `parseCsv` for text.';
  throw new TreefitError('FILE_ACCESS', `A browser cannot open the path ${showValue(String(path))}. ${advice}`);
};
