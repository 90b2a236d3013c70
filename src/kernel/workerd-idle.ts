// On workerd a memory lasts as long as its isolate. A timer would belong to one request, and is an error outside any.

import type * as idle from './idle.js';

export const LARGE_MEMORY_BYTES: number = Infinity;

/** Cloudflare gives an isolate 128 MB in all. */
export const CACHE_BYTES: typeof idle.CACHE_BYTES = 2 ** 25;

/** Older compatibility dates have no `FinalizationRegistry`, so packed forests go only when the cache is full. */
export const watchCollection: typeof idle.watchCollection = () => ({ register() {}, unregister: () => false });

export function afterQuietSpell(): undefined {}

export function provokeCollection(): void {}
