import { refuseModel } from './refusals.js';

function freezeAll<Value>(value: Value): Value {
  for (const part of Object.values(value as object)) if (part && typeof part === 'object') freezeAll(part);
  return Object.freeze(value);
}

export function copyFrozen<Value>(value: Value, title: string): Value {
  try {
    return freezeAll(JSON.parse(JSON.stringify(value)));
  } catch {
    return refuseModel(`its ${title} are not plain JSON`);
  }
}
