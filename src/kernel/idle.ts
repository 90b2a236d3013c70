// A WebAssembly memory cannot shrink. The only way to give it back is to drop all of it.

const IDLE_MILLISECONDS = 30_000;
/** Less than this is not worth a garbage collection. */
export const LARGE_MEMORY_BYTES = 2 ** 26;

/** The most that the cached packed forests of live models may take. */
export const CACHE_BYTES: number = 2 ** 29;

/** Tells when a model has been collected, so that its packed forest can go too. */
export function watchCollection<Held>(release: (held: Held) => void): Omit<FinalizationRegistry<Held>, symbol> {
  return new FinalizationRegistry(release);
}

/** The timer does not keep the process alive. */
export function afterQuietSpell(action: () => void): ReturnType<typeof setTimeout> {
  const timer = setTimeout(action, IDLE_MILLISECONDS);
  timer.unref?.();
  return timer;
}

/**
 * A dropped memory is freed by the next full collection, which in a quiet process may never come. V8 starts one when
 * buffers have grown by much, and a buffer that is never touched costs nothing.
 */
export function provokeCollection(): void {
  try {
    new ArrayBuffer(LARGE_MEMORY_BYTES * 4);
  } catch {
    // V8 collects before it refuses.
  }
}
