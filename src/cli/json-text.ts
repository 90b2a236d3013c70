/** A bigint label becomes its digits in a string, since readers of JSON would round it as a number. */
export function toJsonText(value: unknown): string {
  return JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item));
}
