import { TreefitError } from '../../core/errors.js';
import { isObject } from '../../core/options/rules.js';
import { showValue } from '../../core/show-value.js';
import { isList } from '../../data/column.js';

/** Which values a field of a chart's data takes, as a phrase and a test. */
export type Kind = readonly [allowed: string, accepts: (value: number) => boolean];

export const FINITE: Kind = ['a finite number', Number.isFinite];
export const AMOUNT: Kind = ['a finite number from 0', (value) => Number.isFinite(value) && value >= 0];
export const RATE: Kind = ['a number from 0 to 1', (value) => Number.isFinite(value) && value >= 0 && value <= 1];

export function refuseData(caller: string, fault: string): never {
  throw new TreefitError('INVALID_DATA', `\`${caller}\` ${fault}.`);
}

export function checkValue(caller: string, place: string, value: unknown, [allowed, accepts]: Kind): void {
  if (!accepts(value as number)) refuseData(caller, `needs ${allowed} in \`${place}\`, but it is ${showValue(value)}`);
}

/** Checks that `data` has a list for each of `kinds`, and that these are equally long and not empty. */
export function checkLists(caller: string, data: unknown, kinds: Readonly<Record<string, Kind>>): void {
  const names = Object.keys(kinds);
  const shape = `an object with the arrays ${names.map((name) => `\`${name}\``).join(', ')}`;
  if (!isObject(data)) refuseData(caller, `takes ${shape}, but this is ${showValue(data)}`);
  for (const name of names) {
    const list = data[name];
    if (!isList(list)) refuseData(caller, `takes ${shape}, but \`${name}\` is ${showValue(list)}`);
    const { length } = data[names[0]] as ArrayLike<unknown>;
    if (list.length === 0) refuseData(caller, `has nothing to draw: \`${name}\` is empty`);
    if (list.length !== length) {
      refuseData(
        caller,
        `needs arrays of one length, but \`${names[0]}\` has ${length} and \`${name}\` ${list.length}`,
      );
    }
    for (let index = 0; index < length; index++) checkValue(caller, `${name}[${index}]`, list[index], kinds[name]);
  }
}
