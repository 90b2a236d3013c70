// Flags are the option table in kebab-case. Text that is not of a flag's kind is passed on as it is, so that the
// library's own check says what is allowed.
import { type Command, InvalidArgumentError, Option } from 'commander';
import Papa from 'papaparse';
import {
  type FlagArgument,
  OPTION_NAMES,
  OPTIONS,
  type OptionName,
  type OptionTable,
  pickOptions,
} from '../core/options-table.js';
import { READ_OPTIONS } from '../read/read-options.js';

/** Stands for null, which commander would turn into ''. */
const NULL = Symbol('null');

const PARSERS: Readonly<Record<Exclude<FlagArgument, 'switch'>, (text: string, previous?: unknown) => unknown>> = {
  column: String,
  name: String,
  model: String,
  text: (text) => (text === '\\t' ? '\t' : text),
  'true|false': parseTruth,
  number: parseNumber,
  // In scikit-learn 1.0 is every feature and 1 is one. Only here can the two be told apart.
  amount: (text) => (/^1\.0*$/.test(text) ? 'all' : parseNumber(text)),
  columns: (text, previous = []) => [...(previous as string[]), ...parseList(text)],
  weights: (text) => (text.includes('=') ? new Map(parseList(text).map(parseWeight)) : parseNumber(text)),
};

/** The options of `readTable` that are flags. */
export const READ_NAMES = Object.keys(READ_OPTIONS).filter((name) => READ_OPTIONS[name].argument);

export function addReadFlags(command: Command): void {
  addFlags(command, READ_OPTIONS);
}

export function addOptionFlags(command: Command, names: readonly OptionName[]): void {
  addFlags(command, pickOptions(...names));
}

export function addFlags(command: Command, table: OptionTable): void {
  for (const [name, { argument, help }] of Object.entries(table)) {
    if (argument === 'switch') {
      command.option(flagOf(name), help);
      command.addOption(new Option(flagOf(name, false)).hideHelp());
    } else if (argument) {
      command.option(`${flagOf(name)} <${argument}>`, help, PARSERS[argument]);
    }
  }
}

/** The named options, out of all that commander parsed. The library checks their values. */
export function readOptionFlags(flags: object, names: readonly string[]): Record<string, unknown> {
  const entries = Object.entries(flags).filter(([name]) => names.includes(name));
  return Object.fromEntries(entries.map(([name, value]) => [name, value === NULL ? null : value]));
}

const FLAGGED_NAMES: readonly string[] = [...OPTION_NAMES.filter((name) => OPTIONS[name].argument), ...READ_NAMES];

/** Text in double quotes, which is the user's own; or else an option in backticks, with or without a value. */
const MENTION = /"(?:[^"\\]|\\.)*"|`(\w+)(?:: ([^`]+))?`/g;

/** Rewrites the options that a library message mentions, such as `maxDepth: 3`, as they are typed in a shell. */
export function spellAsFlags(message: string): string {
  return message.replace(MENTION, (mention, name: string | undefined, value: string | undefined) => {
    if (name === undefined || !FLAGGED_NAMES.includes(name)) return mention;
    if (value === undefined || value === 'true' || value === 'false') return flagOf(name, value !== 'false');
    return `${flagOf(name)} ${value.replace(/^\[(.*)\]$/, '$1').replace(/^(['"])([\w-]+)\1$/, '$2')}`;
  });
}

function flagOf(name: string, isOn = true): string {
  return `--${isOn ? '' : 'no-'}${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function parseNumber(text: string): number | string | typeof NULL {
  if (text === 'null') return NULL;
  return text.trim() === '' || Number.isNaN(Number(text)) ? text : Number(text);
}

function parseTruth(text: string): boolean | string {
  return text === 'true' || text === 'false' ? text === 'true' : text;
}

/** A list is one row of CSV, so a name with a comma can be quoted. */
function parseList(text: string): string[] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: ',' });
  if (errors.length > 0) throw new InvalidArgumentError(`${errors[0].message}.`);
  return data.flat().map((item) => item.trim());
}

function parseWeight(pair: string): [string, unknown] {
  // The last sign, since a class such as <=50K has one of its own.
  const sign = pair.lastIndexOf('=');
  const weight = parseNumber(pair.slice(sign + 1));
  if (sign < 0 || typeof weight !== 'number') throw new InvalidArgumentError('Write weights as in yes=3,no=1.');
  return [pair.slice(0, sign), weight];
}
