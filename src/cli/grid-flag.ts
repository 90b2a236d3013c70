// What follows --grid: `max-depth=4,8,null`, `ccp-alpha=0.0001..0.1:log`, or the library's grid as JSON.
import { InvalidArgumentError } from 'commander';
import { isObject } from '../core/options/rules.js';
import { OPTIONS, type OptionTable } from '../core/options/table.js';
import { parseIfJson, parseList, readValue, splitPair } from './flags.js';

export type ParsedGrid = Record<string, unknown>;

const INTERVAL = /^(.+?)\.\.(.+?)(:log)?$/;

/** Each use of the flag adds its options to every grid so far. Only a JSON array makes several grids. */
export function extendGrids(text: string, previous: readonly ParsedGrid[] = [{}]): ParsedGrid[] {
  const json = parseIfJson(text);
  const added = json === undefined ? [[parseAxis(text)]] : [json].flat().map(listJsonAxes);
  return previous.flatMap((grid) =>
    added.map((axes) => {
      const repeat = axes.find(([name]) => Object.hasOwn(grid, name));
      if (repeat) throw new InvalidArgumentError('That option is in the grid already: list all its values at once.');
      return { ...grid, ...Object.fromEntries(axes) };
    }),
  );
}

function listJsonAxes(grid: unknown): [string, unknown][] {
  if (!isObject(grid)) throw new InvalidArgumentError('Write it as in {"maxDepth":[4,8,null]}.');
  return Object.entries(grid).map(([name, values]) => [toCamelCase(name), values]);
}

function parseAxis(text: string): [string, unknown] {
  const [written, values] = splitPair(text, 'max-depth=4,8,null');
  const name = toCamelCase(written);
  const entry = (OPTIONS as OptionTable)[name];
  // The search refuses any other name, with a suggestion.
  if (!entry?.argument) return [name, [values]];
  const ends = INTERVAL.exec(values);
  if (!ends) return [name, (values ? parseList(values) : ['']).map((value) => readValue(name, entry, value))];
  const [min, max, log] = [Number(ends[1]), Number(ends[2]), ends[3] !== undefined];
  if (min <= max && (min > 0 || !log)) return [name, { min, max, log }];
  throw new InvalidArgumentError(
    'An interval is two numbers, the lower first, as in 2..20. With :log, both are above 0.',
  );
}

function toCamelCase(name: string): string {
  return name.replace(/^--/, '').replace(/(?<=[a-z\d])[-_]([a-z])/g, (_, letter) => letter.toUpperCase());
}
