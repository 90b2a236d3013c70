import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';

export let workerUrl: string | URL | undefined;

/**
 * For a page whose content security policy blocks workers made from a Blob: says where on its own origin it serves the
 * file `treefit/worker`. It has no effect in Node.
 */
export function setWorkerUrl(url: string | URL): void {
  if (typeof url !== 'string' && !(url instanceof URL)) {
    throw new TreefitError('INVALID_OPTION', `\`setWorkerUrl\` takes a string or a URL, not ${showValue(url)}.`);
  }
  workerUrl = url;
}
