import { TreefitError } from '../core/errors.js';
import { isText } from '../core/options-rules.js';
import { showValue } from '../core/show-value.js';

/** What is left out is worked out from the start of the file. */
export interface CsvOptions {
  /** What separates cells. Commas, semicolons, tabs and `|` are found without it. */
  delimiter?: string;
  /** The decimal mark. The other one then separates thousands. */
  decimal?: '.' | ',';
  /** Whether the first row names the columns. If not, they are `x0`, `x1` and so on. */
  header?: boolean;
  /** How many lines stand above the table. */
  skipLines?: number;
  /** How many rows at the end are not data. Without it, a last row of totals is an error. */
  skipFooter?: number;
  /** What messages call the input. A path or a file's name by default. */
  name?: string;
}

export interface ReadOptions extends CsvOptions {
  /** Any label that `TextDecoder` takes, such as `'windows-1252'` or `'gbk'`. UTF-8 by default. */
  encoding?: string;
}

type Rule = [allowed: string, test: (value: unknown) => boolean];

const COUNT: Rule = ['a whole number from 0', (value) => Number.isInteger(value) && (value as number) >= 0];

const RULES = new Map<string, Rule>([
  ['delimiter', ['text without quotes or line ends', (value) => isText(value) && /^[^"\r\n\ufeff]+$/.test(value)]],
  ['decimal', ["'.' or ','", (value) => value === '.' || value === ',']],
  ['header', ['true or false', (value) => typeof value === 'boolean']],
  ['skipLines', COUNT],
  ['skipFooter', COUNT],
  ['name', ['text', isText]],
  ['encoding', ["the name of an encoding, such as 'windows-1252'", isText]],
]);

export function checkReadOptions(options: ReadOptions): void {
  if (typeof options !== 'object' || options === null) {
    throw new TreefitError('INVALID_OPTION', `The options must be an object, not ${showValue(options)}.`);
  }
  for (const [name, value] of Object.entries(options)) {
    const rule = RULES.get(name);
    if (!rule) {
      const message = `Reading a table has no option \`${name}\`. Its options are ${[...RULES.keys()].join(', ')}.`;
      throw new TreefitError('INVALID_OPTION', message);
    }
    if (value !== undefined && !rule[1](value)) {
      throw new TreefitError('INVALID_OPTION', `\`${name}\` must be ${rule[0]}, not ${showValue(value)}.`);
    }
  }
}
