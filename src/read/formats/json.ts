import { isListOf, isObject, isText } from '../../core/options/rules.js';
import { showValue } from '../../core/show-value.js';
import { finishSteps } from '../../core/steps.js';
import type { NamedCells } from '../../data/collector.js';
import { positionalNames } from '../../data/names.js';
import { flattenColumns, transposeMatrix, transposeRecords } from '../../data/transpose.js';
import type { Content } from '../byte-source.js';
import type { ReadSettings } from '../read-options.js';
import { createDecoder } from './decode-text.js';
import { type Item, ItemSplitter, parseJson, refuseLine } from './json-text.js';
import { Wrapper } from './json-wrapper.js';
import { RecordKeys } from './record-keys.js';
import type { TableCollector } from './table-collector.js';

/** Rows are objects only until their block is turned into columns. */
const BLOCK_ROWS = 512;

const FORMS =
  'A table in JSON is an array of records, an array of rows, an object of columns, or one with the rows in "data".';

export async function* readJson(content: Content, table: TableCollector, settings: ReadSettings): AsyncGenerator<void> {
  const areLines = settings.format === 'jsonl';
  const splitter = new ItemSplitter(settings.name, areLines);
  const decode = createDecoder(settings.encoding, settings.name);
  const addRows = createRowReader(table, settings, areLines);
  const addColumns = createColumnReader(table, settings);
  const wrapper = new Wrapper();
  const add = (items: readonly Item[]): Generator<void> =>
    splitter.isObject ? inBlocks(wrapper.takeColumns(items), addColumns) : inBlocks(items, addRows);
  for await (const chunk of content) yield* add(splitter.write(decode(chunk)));
  yield* add([...splitter.write(decode()), ...splitter.end()]);
  const rows = wrapper.listRows(settings.name);
  if (!rows) yield* inBlocks(wrapper.held, addColumns);
  else
    yield* inBlocks(
      rows.items,
      createRowReader(table, { ...settings, header: rows.isNamed || settings.header }, false, rows.rowLabels),
    );
  table.endRows();
}

function* inBlocks(items: readonly Item[], add: (block: readonly Item[]) => void): Generator<void> {
  for (let start = 0; start < items.length; start += BLOCK_ROWS) yield add(items.slice(start, start + BLOCK_ROWS));
}

function refuseItem(name: string, { text, line }: Item, problem: string, cause?: unknown): never {
  const found = text.trim() ? showValue(text.trim()) : 'a comma with no value beside it';
  const blankLines = text.slice(0, text.length - text.trimStart().length).split('\n').length - 1;
  return refuseLine(name, line + blankLines, `has ${found}, ${problem}`, cause);
}

function parseItem(name: string, item: Item, text = item.text): unknown {
  try {
    return parseJson(text);
  } catch (cause) {
    return refuseItem(name, item, 'which is not valid JSON.', cause);
  }
}

/** Nested objects give dotted names, without the space that `parseJson` puts before a key of digits. */
const toName = (path: string): string =>
  path
    .replace(/\. (?=\d+(?:\.|$))/g, '.')
    .trim()
    .normalize();

function addCells(table: TableCollector, start: number, named: NamedCells): void {
  const flat = finishSteps(flattenColumns(named, () => true));
  const columns = table.open(flat.map(([name]) => toName(name)));
  for (const [index, column] of columns.entries()) column.add(start, flat[index][1]);
}

/** Rows are all records, or all arrays. The first array is a header if it holds only text. */
function createRowReader(
  table: TableCollector,
  { name, header, missing }: ReadSettings,
  areLines: boolean,
  rowLabels?: string,
) {
  let names: readonly string[] | undefined;
  let isFirst = true;

  function readRow(item: Item): unknown {
    const row = parseItem(name, item);
    if (isFirst && Array.isArray(row)) {
      const isHeader = header ?? isListOf(row, isText);
      names = isHeader
        ? row.map((cell) => String((isObject(cell) ? cell.name : cell) ?? ''))
        : positionalNames(row.length);
      isFirst = false;
      if (isHeader) return undefined;
    }
    isFirst = false;
    if (names ? Array.isArray(row) && row.length === names.length : isObject(row)) return row;
    return refuseItem(
      name,
      item,
      `where ${names ? `a row of ${names.length} values` : 'a record'} is needed. ${FORMS}`,
    );
  }

  return (items: readonly Item[]): void => {
    const rows = items.map(readRow).filter((row) => row !== undefined);
    const start = table.beginRows(rows.length);
    const named = finishSteps(names ? transposeMatrix(rows, names, () => true) : transposeRecords(rows, () => true));
    if (!names) {
      table.keys ??= new RecordKeys(toName, missing !== undefined);
      for (let row = 0; row < rows.length; row++) table.keys.add(start + row, rows[row] as Record<string, unknown>);
    }
    const kept = named.filter(([column]) => column !== rowLabels);
    addCells(table, start, kept);
    table.endRows(areLines ? items.slice(items.length - rows.length).map(({ line }) => line) : []);
  };
}

/** A column is an array, or as pandas writes it, an object whose keys are row numbers. */
function createColumnReader(table: TableCollector, { name }: ReadSettings) {
  const names = new Set<string>();
  let first: { length: number; labels: string } | undefined;

  function addColumn(item: Item): void {
    const [[key, value] = []] = Object.entries(parseItem(name, item, `{${item.text}}`) as object);
    const labels = isObject(value) ? Object.keys(value) : [];
    if (key === undefined || typeof value !== 'object' || !value || !labels.every((label) => /^ \d+$/.test(label))) {
      refuseItem(name, item, `where a column is needed. ${FORMS}`);
    }
    const cells: unknown[] = Array.isArray(value) ? value : Object.values(value);
    const shape = { length: cells.length, labels: labels.join() };
    first ??= shape;
    if (shape.length !== first.length || shape.labels !== first.labels) {
      refuseItem(name, item, `whose ${shape.length} rows are not the ${first.length} of the first column. ${FORMS}`);
    }
    const columnName = key.trim().normalize() || `x${names.size}`;
    if (names.size === names.add(columnName).size) refuseItem(name, item, 'which names a column again. Rename one.');
    table.beginRows(cells.length);
    addCells(table, 0, [[columnName, cells]]);
  }

  return (items: readonly Item[]): void => items.forEach(addColumn);
}
