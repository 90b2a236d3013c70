// Names come from files, and a terminal would obey any control characters in them.

const CONTROL = /[\p{Cc}\p{Bidi_Control}]/gu;

export function printable(text: string): string {
  return text.replace(CONTROL, '\uFFFD');
}

/** A message may quote a word that was meant for --redis. */
export function hidePasswords(message: string): string {
  return message.replace(/(redis[\w+]*:\/\/).*@/gi, '$1***@').replace(/(?<=sentinelPassword=)[^&\s']+/g, '***');
}

export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
}

/** A bigint label becomes its digits in a string, since readers of JSON would round it as a number. */
export function toJsonText(value: unknown): string {
  const text = JSON.stringify(value, (_, item) => {
    if (item instanceof Map) return Object.fromEntries(item);
    return typeof item === 'bigint' ? String(item) : item;
  });
  return text.replace(CONTROL, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
