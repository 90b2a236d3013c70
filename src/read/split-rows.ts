import Papa from 'papaparse';

export interface SplitRows {
  readonly rows: string[][];
  /** How much of the text the rows took up. */
  readonly length: number;
  /** The first row with a quote that is out of place or never closed. */
  readonly brokenRow: number | undefined;
}

/** Splits text whose lines end in LF. If more is to come, a last row that may be incomplete is left for later. */
export function splitRows(text: string, delimiter: string, moreToCome: boolean): SplitRows {
  // The core parser, because `Papa.parse` streams only from sources of its own choosing and guesses line ends.
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, moreToCome);
  // One error in the unfinished row may come only from where the text was cut.
  const brokenRow = errors.find(({ row = 0 }) => row < data.length || errors.length > 1)?.row;
  const rows = text.includes(' "') ? data.map((row) => rejoinQuoted(row, delimiter)) : data;
  return { rows, length: meta.cursor, brokenRow };
}

/** The parser takes a quote after space for text, and so splits the second cell of `a, "b, c"`. */
function rejoinQuoted(row: string[], delimiter: string): string[] {
  const hasOddQuotes = (cell: string): boolean => cell.includes('"') && cell.split('"').length % 2 === 0;
  const cells: string[] = [];
  let open = -1;
  for (const cell of row) {
    cells.push(cell);
    if (!hasOddQuotes(cell)) continue;
    if (open >= 0 && cell.trimEnd().endsWith('"')) cells.push(cells.splice(open).join(delimiter));
    open = /^ +"/.test(cell) && cells.at(-1) === cell ? cells.length - 1 : -1;
  }
  return cells;
}

/** Drops the space around a cell, and the quotes that the parser took for text because space came before them. */
export function cleanCell(cell: string): string {
  const text = cell.trim();
  if (text.length === cell.length || cell[0] === '"' || !/^".*"$/s.test(text)) return text;
  return text.slice(1, -1).replaceAll('""', '"').trim();
}

export function isBlank(cell: string): boolean {
  return cleanCell(cell) === '';
}

/** More than one if a quoted cell has line ends in it. */
export function countLines(row: readonly string[]): number {
  let count = 1;
  for (const cell of row) if (cell.includes('\n')) count += cell.split('\n').length - 1;
  return count;
}
