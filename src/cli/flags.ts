// Flags are an option table in kebab-case. Text that is not of a flag's kind is passed on as it is, so that the
// option's own rule says what is allowed.
import { type Command, InvalidArgumentError, Option } from 'commander';
import Papa from 'papaparse';
import { refuseOption } from '../core/options/check.js';
import type { FlagArgument, OptionEntry, OptionTable } from '../core/options/declare.js';
import { findValueFault } from '../core/options/rules.js';
import { OPTIONS } from '../core/options/table.js';
import { suggest } from '../core/suggest.js';
import { flagOf, registerFlag } from './spell-flags.js';

/** All that commander parsed, by name in camelCase. */
export interface Flags extends Readonly<Record<string, unknown>> {
  readonly json?: boolean;
  readonly out?: string;
}

/** Stands for null, which commander would turn into ''. */
const NULL = Symbol('null');

const PARSERS: Readonly<Record<FlagArgument, (text: string, previous?: unknown) => unknown>> = {
  column: parseColumn,
  name: String,
  model: String,
  json: (text) => parseIfJson(text) ?? text,
  text: (text) => (text === '\\t' ? '\t' : text),
  'true|false': parseTruth,
  switch: parseTruth,
  number: parseNumber,
  numbers: (text, previous = []) => [...(previous as number[]), ...parseList(text).map(parseNumber)],
  // In scikit-learn 1.0 is every feature and 1 is one. Only here can the two be told apart.
  amount: (text) => (/^1\.0*$/.test(text) ? 'all' : parseNumber(text)),
  columns: extendList,
  list: extendList,
  lists: (text, previous = []) => parseIfJson(text) ?? [...(previous as string[][]), parseList(text)],
  weights: (text) => (text.includes('=') ? new Map(parseList(text).map(parseWeight)) : parseNumber(text)),
};

/** In help, they stand under `heading`. */
export function addFlags(command: Command, table: OptionTable, heading = 'Options:'): void {
  for (const [name, { argument, help = '', rule }] of Object.entries(table)) {
    if (!argument) continue;
    registerFlag(name);
    if (argument === 'switch') {
      const advice = help.includes('Default: on') ? ` ${flagOf(name, false)} turns it off.` : '';
      command.addOption(new Option(flagOf(name), help + advice).helpGroup(heading));
      command.addOption(new Option(flagOf(name, false)).hideHelp());
    } else {
      // Alone, such a flag means true.
      const value =
        (argument === 'column' || argument === 'number') && rule.accepts(true) ? `[${argument}]` : `<${argument}>`;
      command.addOption(new Option(`${flagOf(name)} ${value}`, help).argParser(PARSERS[argument]).helpGroup(heading));
    }
  }
}

/** For a function that trains. The many options of `fit` are listed apart from its own. */
export function addTrainingFlags(command: Command, { target, ...others }: OptionTable): void {
  addFlags(command, { target });
  for (const [name, entry] of Object.entries(others)) {
    addFlags(command, { [name]: entry }, Object.hasOwn(OPTIONS, name) ? 'Training:' : undefined);
  }
}

/** The table's options out of all the flags, each checked by its rule. */
export function readFlags<Options = object>(flags: Flags, table: OptionTable): Options {
  const given = Object.entries(flags).filter(([name, value]) => Object.hasOwn(table, name) && value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, checkValue(name, table[name], value)])) as Options;
}

/** One value of an option, written as after its flag. */
export function readValue(name: string, entry: OptionEntry, text: string): unknown {
  return checkValue(name, entry, PARSERS[entry.argument as FlagArgument](text));
}

function checkValue(name: string, { rule, help }: OptionEntry, parsed: unknown): unknown {
  const value = parsed === NULL ? null : parsed;
  // A shell cannot give a function.
  const fault = findValueFault(name, rule, value)?.replace('must be a function or ', 'must be ');
  if (!fault) return value;
  // An option's words are all in what describes it.
  const words = `${help} ${rule.allowed}`.match(/\w[\w.-]*\w/g)?.filter(rule.accepts) ?? [];
  const nearest = typeof value === 'string' && suggest(value, words);
  return refuseOption(nearest ? `${fault} Did you mean ${nearest}?` : fault);
}

/** A flag that would do nothing is more likely a mistake than a wish. `reason` completes a sentence about it. */
export function refuseFlags(flags: Flags, names: readonly string[], reason: string): void {
  const idle = names.find((name) => flags[name] !== undefined);
  if (idle) refuseOption(`${flagOf(idle, flags[idle] !== false)} ${reason}.`);
}

/** Were the last to win, the first of two targets would become a feature. */
function parseColumn(text: string, previous: unknown = text): string {
  if (previous === text) return text;
  throw new InvalidArgumentError(`It names one column, and has ${previous} already. Several targets go in --targets.`);
}

function parseNumber(text: string): number | boolean | string | typeof NULL {
  if (text === 'null') return NULL;
  return text.trim() === '' || Number.isNaN(Number(text)) ? parseTruth(text) : Number(text);
}

function parseTruth(text: string): boolean | string {
  return text === 'true' || text === 'false' ? text === 'true' : text;
}

/** A list is one row of CSV, so a name with a comma can be quoted. */
export function parseList(text: string): string[] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: ',' });
  if (errors.length > 0) throw new InvalidArgumentError(`${errors[0].message}.`);
  return data.flat().map((item) => item.trim());
}

export function extendList(text: string, previous: unknown = []): string[] {
  return [...(previous as string[]), ...parseList(text)];
}

function parseWeight(pair: string): [string, unknown] {
  // The last sign, since a class such as <=50K has one of its own.
  const sign = pair.lastIndexOf('=');
  const weight = parseNumber(pair.slice(sign + 1));
  if (sign < 0 || typeof weight !== 'number') throw new InvalidArgumentError('Write weights as in yes=3,no=1.');
  return [pair.slice(0, sign), weight];
}

/** For a flag that takes pairs or JSON. Gives undefined for pairs. */
export function parseIfJson(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${(error as Error).message}.`);
  }
}

/** At the first sign, since a value such as <=50K may have one of its own. */
export function splitPair(text: string, example: string): [name: string, value: string] {
  const sign = text.indexOf('=');
  if (sign < 1) throw new InvalidArgumentError(`Write it as in ${example}.`);
  return [text.slice(0, sign).trim(), text.slice(sign + 1)];
}
