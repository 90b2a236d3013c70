import { showValue } from '../core/show-value.js';
import { foldSpelling } from './spelling.js';

/** A note if two values differ only as slips of typing do. They stay apart, since `a` and `A` may be two grades. */
export function noteLookAlikes(title: string, texts: readonly string[]): string[] {
  const seen = new Map<string, string>();
  for (const text of texts) {
    const key = foldSpelling(text);
    const other = seen.get(key);
    if (other !== undefined)
      return [`${title} has both ${showValue(other)} and ${showValue(text)}, which count as different values.`];
    seen.set(key, text);
  }
  return [];
}
