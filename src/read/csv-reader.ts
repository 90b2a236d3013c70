import { TreefitError } from '../core/errors.js';
import type { Table } from '../data/table.js';
import { type CsvLayout, detectLayout } from './csv-layout.js';
import type { CsvOptions } from './csv-options.js';
import { countLines, isBlank, splitRows } from './split-rows.js';
import { lineError, TableBuilder } from './table-builder.js';

/** The layout is judged from this many characters, however the text is cut into pieces. */
const SAMPLE_LENGTH = 1 << 20;
/** Rows are split this many characters at a time, so that their strings die young. */
const PIECE_LENGTH = 1 << 16;
const LONGEST_ROW = 1 << 26;
const QUOTE_ADVICE = 'Close each quoted cell, and write a quote inside one as "".';

/** Takes CSV text in pieces of any size. */
export class CsvReader {
  private pending = '';
  private wantedLength = SAMPLE_LENGTH;
  private endedInReturn = false;
  private line = 1;
  private titleRowsPassed = 0;
  /** The latest blank lines of a table of one column. They are missing values if anything is written below them. */
  private blankLines: number[] = [];
  /** The latest rows, which wait until it is known that they are not the footer. */
  private readonly heldRows: [row: readonly string[], line: number][] = [];
  private layout: CsvLayout | undefined;
  private builder: TableBuilder | undefined;
  private readonly fileName: string;

  constructor(private readonly options: CsvOptions) {
    this.fileName = options.name ?? 'the CSV data';
  }

  write(text: string): void {
    for (let start = 0; start < text.length; start += PIECE_LENGTH) {
      const piece = text.slice(start, start + PIECE_LENGTH);
      this.pending += piece.slice(this.endedInReturn && piece[0] === '\n' ? 1 : 0).replace(/\r\n?/g, '\n');
      this.endedInReturn = piece.endsWith('\r');
      if (this.pending.length >= this.wantedLength) this.readRows(true);
    }
  }

  finish(): Table {
    this.pending += '\n';
    this.readRows(false);
    if (!this.builder) throw new TreefitError('INVALID_FILE', `There is no table in ${this.fileName}: it is empty.`);
    return this.builder.finish(this.options.skipFooter === undefined);
  }

  private readRows(moreToCome: boolean): void {
    this.layout ??= this.readStart();
    const { layout, pending } = this;
    const { rows, length, brokenRow } = splitRows(pending, layout.delimiter, moreToCome);
    const hasQuotes = pending.includes('"');
    const firstLine = this.line;
    for (let index = 0; index < rows.length; index++) {
      if (index === brokenRow) throw lineError(this.fileName, this.line, `has a quote out of place. ${QUOTE_ADVICE}`);
      const row = rows[index];
      if (!row.every(isBlank)) {
        if (this.blankLines.length > 0) this.addBlankRows(this.line, layout);
        this.addRow(row, this.line, layout);
      } else if (layout.usualWidth === 1 && (this.builder || this.options.header === false)) {
        this.blankLines.push(this.line);
      }
      this.line += hasQuotes ? countLines(row) : 1;
    }
    if (this.blankLines.length > 0) {
      // A missing value may be written as "", which counts at the end of the file too.
      const written = pending.slice(0, length).trimEnd();
      if (written.endsWith('""')) this.addBlankRows(firstLine + countLines([written]), layout);
    }
    this.pending = pending.slice(length);
    if (this.pending.length > LONGEST_ROW) {
      throw lineError(this.fileName, this.line, `starts a row of over ${LONGEST_ROW} characters. ${QUOTE_ADVICE}`);
    }
    // Doubling keeps the time linear when one row spans many pieces.
    this.wantedLength = Math.min(LONGEST_ROW, Math.max(PIECE_LENGTH, 2 * this.pending.length));
  }

  private addBlankRows(endLine: number, layout: CsvLayout): void {
    for (const line of this.blankLines) if (line < endLine) this.addRow([''], line, layout);
    this.blankLines = this.blankLines.filter((line) => line >= endLine);
  }

  private addRow(row: readonly string[], line: number, layout: CsvLayout): void {
    const { skipFooter } = this.options;
    if (this.builder && skipFooter) {
      this.heldRows.push([row, line]);
      for (const held of this.heldRows.splice(0, this.heldRows.length - skipFooter)) this.builder.add(...held);
    } else if (this.builder) this.builder.add(row, line);
    else if (this.titleRowsPassed < layout.titleRows) this.titleRowsPassed++;
    else this.builder = new TableBuilder(row, line, layout, this.fileName, this.options.header);
  }

  /** Passes what stands above the rows, and judges the layout. */
  private readStart(): CsvLayout {
    this.pending = this.pending.replace(/^\ufeff+/, '');
    if (this.pending.includes('\0') || /^\s*(?:\[\s*[[{]|\{\s*")/.test(this.pending)) {
      const advice = 'Save it as CSV; or, if it is UTF-16 text, set `encoding`.';
      throw new TreefitError(
        'INVALID_FILE',
        `Only CSV and TSV can be read, and ${this.fileName} is neither. ${advice}`,
      );
    }
    const declared = /^"?sep=([^"\n])"?[,;\t]*\n/i.exec(this.pending)?.[1];
    const skipped = this.options.skipLines ?? 0;
    for (; this.line <= Math.max(skipped, declared ? 1 : 0); this.line++) {
      const end = this.pending.indexOf('\n');
      if (end < 0) throw new TreefitError('INVALID_OPTION', `\`skipLines\` passes over too much of ${this.fileName}.`);
      this.pending = this.pending.slice(end + 1);
    }
    const delimiter = this.options.delimiter ?? declared;
    return detectLayout(this.pending.slice(0, SAMPLE_LENGTH), { ...this.options, delimiter });
  }
}
