// Checks any function's options, each by its entry in a table.

import { TreefitError } from '../errors.js';
import { hints } from '../node-hints.js';
import { showValue } from '../show-value.js';
import { type ForeignNames, listForeignNames, suggestOption } from '../suggest-option.js';
import type { OptionTable } from './declare.js';
import { findValueFault, isObject } from './rules.js';

export function refuseOption(message: string): never {
  throw new TreefitError('INVALID_OPTION', message);
}

/**
 * Checks each option by its entry in `table`. Gives a copy that holds only the options that are set. `beside` has
 * the call's other options, which help to guess what an unknown name meant.
 */
export function checkEach<Options>(options: unknown, table: OptionTable, beside: unknown = options): Options {
  return checkAgainst(options, table, listForeignNames({ ...(beside as object) }), suggestOption);
}

/** As `checkEach`, but the caller gives the aliases, so that `treefit/predict` does not bundle their whole table. */
export function checkAgainst<Options>(
  options: unknown = {},
  table: OptionTable,
  aliases: ForeignNames,
  findNearest = hints.suggestOption,
): Options {
  if (!isObject(options)) refuseOption(`The options must be an object, but they are ${showValue(options)}.`);
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    if (!Object.hasOwn(table, name))
      refuseUnknown(name, Object.keys(table), findNearest?.(name, Object.keys(table), aliases));
    const fault = findValueFault(name, table[name].rule, value);
    if (fault) refuseOption(fault);
  }
  return Object.fromEntries(entries) as Options;
}

function refuseUnknown(key: string, names: readonly string[], nearest: string | undefined): never {
  const advice = nearest ? `Did you mean \`${nearest}\`?` : `The options are: ${names.join(', ')}.`;
  return refuseOption(`Unknown option ${showValue(key)}. ${advice}`);
}
