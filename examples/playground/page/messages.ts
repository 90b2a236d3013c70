// The library's messages name options in backticks. Here each becomes a link to the field that sets it.

import { byId, create, fill } from './dom.js';

/** Text in double quotes is the user's own, whatever backticks it holds. */
const MENTION = /("(?:[^"\\]|\\.)*"|`\w+(?:: [^`]+)?`)/;

/** These are set by the menu at the head of each column. */
const COLUMN_TYPES = new Map([
  ['categorical', '“Categories”'],
  ['features', '“Categories”'],
  ['ignore', '“Leave out”'],
]);

function spellPart(part: string): Node | string {
  const [, name, value] = /^`(\w+)(?:: (.+))?`$/.exec(part) ?? [];
  const field = name && byId<HTMLInputElement | HTMLSelectElement>(`option-${name}`);
  if (!field) return COLUMN_TYPES.get(name) ?? part;
  field.parentElement?.classList.add('named');
  const label = field.labels?.[0].textContent;
  return create('a', { href: `#${field.id}` }, [value ? `${label} ${value}` : `${label}`]);
}

/** Also brings out the reading options that the message names. */
export function spellMessage(message: string): (Node | string)[] {
  const forMenus = message
    .replace(/List it in (?=`)/, 'Set its type to ')
    .replace(/list the column in (?=`)/, 'set its type to ');
  return forMenus.split(MENTION).map(spellPart);
}

export function showProblems(region: HTMLElement, errors: readonly unknown[]): void {
  const messages = errors.map((error) => (error instanceof Error ? error.message : String(error)));
  fill(
    region,
    messages.map((message) => create('p', {}, spellMessage(message))),
  );
}
