const reactionsOf = new WeakMap<AbortSignal, Set<() => void>>();

function react(this: AbortSignal): void {
  for (const reaction of reactionsOf.get(this) ?? []) reaction();
}

/** Gives a function that stops listening. A signal gets one listener in all, since Node warns of more than ten. */
export function onAbort(signal: AbortSignal, reaction: () => void): () => void {
  const reactions = reactionsOf.get(signal) ?? new Set();
  reactionsOf.set(signal, reactions.add(reaction));
  if (reactions.size === 1) signal.addEventListener('abort', react);
  return () => {
    reactions.delete(reaction);
    if (reactions.size === 0) signal.removeEventListener('abort', react);
  };
}
