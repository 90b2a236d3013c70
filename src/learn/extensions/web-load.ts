import { type Work, waitFor } from '../../kernel/work.js';
import type { Extensions } from './all.js';

const DOWNLOADS: { [Name in keyof Extensions]: () => Promise<Extensions[Name]> } = {
  boosting: () => import('./boosting.js'),
  classic: () => import('../grow/classic.js'),
  refits: () => import('./refits.js'),
  survival: () => import('./survival.js'),
  targets: () => import('../grow/targets.js'),
};

let loaded: Partial<Extensions> = {};

export function* loadExtension<Name extends keyof Extensions>(name: Name): Work<Extensions[Name]> {
  loaded[name] ??= yield* waitFor(DOWNLOADS[name]());
  return loaded[name] as Extensions[Name];
}

export function offerExtensions(extensions: Extensions): void {
  loaded = extensions;
}
