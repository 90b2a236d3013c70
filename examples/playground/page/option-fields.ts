// Form fields for the library's options. An empty field leaves its option unset, and the library checks the rest.

import Papa from 'papaparse';
import { byId, create, fill, labelled, listOptions } from './dom.js';

export interface Field {
  readonly label: string;
  /** Makes it a menu, of values and their texts. */
  readonly choices?: readonly (readonly [string, string])[];
  readonly placeholder?: string;
  readonly parse?: (text: string) => unknown;
}

export type Fields = Readonly<Record<string, Field>>;

/** Text that is no number is passed on, so that the library's message can quote it. */
export const parseNumber = (text: string): number | string => (Number.isNaN(Number(text)) ? text : Number(text));

export const parseTruth = (text: string): boolean => text === 'true';

export function parseList(text: string): string[] {
  return Papa.parse<string[]>(text, { delimiter: ',' }).data[0].map((item) => item.trim());
}

export function fieldOf(name: string): HTMLInputElement | HTMLSelectElement {
  return byId(`option-${name}`);
}

export function drawFields(parent: HTMLElement, fields: Fields): void {
  const drawn = Object.entries(fields).map(([name, { label, choices, placeholder = '' }]) => {
    const id = `option-${name}`;
    return labelled(
      label,
      choices ? create('select', { id }, listOptions(choices)) : create('input', { id, placeholder }),
    );
  });
  fill(parent, drawn);
}

export function readFields(fields: Fields): Record<string, unknown> {
  const given = Object.entries(fields).flatMap(([name, { parse = String }]) => {
    const { value, parentElement } = fieldOf(name);
    return value.trim() === '' || parentElement?.hidden ? [] : [[name, parse(value)]];
  });
  return Object.fromEntries(given);
}
