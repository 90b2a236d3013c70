import { BOOLEAN, isText, oneOf, wholeNumber } from '../core/options-rules.js';
import type { OptionTable } from '../core/options-table.js';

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
  /** For bytes: any label that `TextDecoder` takes, such as `'windows-1252'` or `'gbk'`. UTF-8 by default. */
  encoding?: string;
}

export const CSV_OPTIONS: OptionTable = {
  delimiter: {
    rule: {
      allowed: 'text without quotes or line ends',
      accepts: (value) => isText(value) && /^[^"\r\n\ufeff]+$/.test(value),
    },
    argument: 'text',
    help: 'What separates the cells; \\t is a tab. Default: detected.',
  },
  decimal: {
    rule: oneOf('.', ','),
    argument: 'text',
    help: 'The decimal mark, a point or a comma. Default: detected.',
  },
  header: {
    rule: BOOLEAN,
    argument: 'true|false',
    help: 'Whether the first row names the columns. If not, they are x0, x1, ...',
  },
  skipLines: {
    rule: wholeNumber(0),
    argument: 'number',
    help: 'How many lines stand above the table. Default: detected.',
  },
  skipFooter: {
    rule: wholeNumber(0),
    argument: 'number',
    help: 'How many rows at the end, such as totals, are not data.',
  },
  encoding: {
    rule: { allowed: "the name of an encoding, such as 'windows-1252'", accepts: isText },
    argument: 'name',
    help: "The data's text encoding, such as windows-1252. Default: utf-8.",
  },
  name: { rule: { allowed: 'text', accepts: isText }, argument: null, help: 'What messages call the input.' },
};
