// The options of `readTable`. Each stays out of sight until a message names it, or all are asked for.

import type { ReadOptions } from 'treefit';
import { byId, create, fill, onSubmit } from './dom.js';
import {
  drawFields,
  type Field,
  type Fields,
  fieldOf,
  parseList,
  parseNumber,
  parseTruth,
  readFields,
} from './option-fields.js';

/** Values are shown as messages spell them. */
function menu(label: string, ...values: string[]): Field {
  return {
    label,
    choices: [['', 'Not set'], ...values.map((value) => [value, value.length > 1 ? value : `'${value}'`] as const)],
  };
}

const FIELDS: Fields = {
  sheet: { label: 'Sheet', placeholder: 'Name or number' },
  format: menu('Format', 'csv', 'xlsx', 'json', 'jsonl', 'parquet', 'arrow'),
  encoding: { label: 'Text encoding', placeholder: 'windows-1252, gbk, …' },
  delimiter: { label: 'Separator', placeholder: '\\t is a tab', parse: (text) => text.replace('\\t', '\t') },
  header: { ...menu('Header row', 'true', 'false'), parse: parseTruth },
  renameRepeats: { ...menu('Number repeated names', 'true'), parse: parseTruth },
  skipLines: { label: 'Lines above the table', parse: parseNumber },
  skipFooter: { label: 'Rows below the table', parse: parseNumber },
  totals: menu('Rows of totals', 'skip', 'keep'),
  ragged: menu('Uneven rows', 'pad', 'skip'),
  decimal: menu('Decimal mark', '.', ','),
  dateOrder: menu('Date order', 'day-first', 'month-first'),
  missing: { label: 'Missing values', placeholder: 'unknown, -999', parse: parseList },
  units: { label: 'Units', placeholder: 'kg, $', parse: parseList },
  lookAlikes: menu('Look-alike values', 'merge', 'keep'),
};

const form = byId<HTMLFormElement>('reading');
const sheets = byId('sheets');

export function setUpReading(reread: () => void): void {
  drawFields(byId('reading-fields'), FIELDS);
  onSubmit(form, reread);
  byId('reading-fields').addEventListener('change', ({ target }) => {
    (target as HTMLElement).parentElement?.classList.add('named');
    reread();
  });
}

export function resetReading(): void {
  form.reset();
  form.hidden = false;
  sheets.hidden = true;
  for (const name of Object.keys(FIELDS)) fieldOf(name).parentElement?.classList.remove('named');
}

export function readingOptions(): ReadOptions {
  return readFields(FIELDS);
}

/** A button for each sheet that the reader's message lists, if it lists any. */
export function offerSheets({ message }: Error): void {
  const names = /sheets: (.*)$/.exec(message)?.[1].match(/"(?:[^"\\]|\\.)*"/g);
  if (!names) return;
  const buttons = names.map((quoted) => {
    const name: string = JSON.parse(quoted);
    const onclick = (): void => {
      fieldOf('sheet').value = name;
      form.requestSubmit();
    };
    return create('button', { type: 'button', onclick }, [name]);
  });
  fill(sheets, [create('legend', {}, ['Sheets with data']), ...buttons]).hidden = false;
}
