// Reads libsvm files, whose lines are a label or labels such as `1,4`, perhaps `qid:7`, and cells such as `12:0.5`.

import { LIMITS } from '../../core/limits.js';
import { showValue } from '../../core/show-value.js';
import type { Steps } from '../../core/steps.js';
import type { Table } from '../../data/table.js';
import { parseDecimal } from '../../data/text/spelling.js';
import { driveSteps } from '../../kernel/drive.js';
import type { Content } from '../byte-source.js';
import { checkBlankLines, Origin } from '../origin.js';
import type { ReadSettings } from '../read-options.js';
import { createDecoder } from './decode-text.js';
import { SIZES_LINE } from './detect.js';
import { type LibsvmRows, makeLibsvmTable } from './libsvm-table.js';

/** Of filled cells and rows together. Each batch makes all its columns anew, so it is large. */
const BATCH_SIZE = 1 << 20;
const [SPACE, HASH, POINT, COLON, ZERO] = [' ', '#', '.', ':', '0'].map((character) => character.charCodeAt(0));
/** A whole number of this many digits is exact, and so its quotient by a power of ten is rounded only once. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
/** With a 0 in front, as in `1,05`, the comma would be a decimal mark. */
const LABEL_LIST = /^(?:0|[1-9]\d{0,8})(?:,(?:0|[1-9]\d{0,8}))+$/;

function parseNumber(text: string): number | undefined {
  return parseDecimal(text) ?? (/^[+-]?nan?$/i.test(text) ? NaN : undefined);
}

function lengthen<List extends Int32Array | Float64Array>(list: List): List {
  const longer = new (list.constructor as new (length: number) => List)(list.length * 2);
  longer.set(list);
  return longer;
}

class LineParser {
  #line = 0;
  #blankLines = 0;
  #rowsBefore = 0;
  #width = 0;
  #firstIndex: number | undefined;
  #hasLabelLists = false;
  #cellCount = 0;
  #indices = new Int32Array(1024);
  #values = new Float64Array(1024);
  #rows = LineParser.#startRows();

  constructor(
    private readonly origin: Origin,
    private readonly givenFirstIndex: number | undefined,
  ) {
    this.#firstIndex = givenFirstIndex;
  }

  static #startRows(): Pick<LibsvmRows, 'ends' | 'labels' | 'labelLists' | 'queries' | 'lines'> {
    return { ends: [0], labels: [], labelLists: [], queries: [], lines: [] };
  }

  get size(): number {
    return this.#cellCount + this.#rows.lines.length;
  }

  /** `text` is whole lines. */
  addLines(text: string): void {
    for (const line of text.split(/\r\n?|\n/)) this.#addLine(line);
    checkBlankLines(this.#blankLines, this.#line, this.origin.name);
    this.origin.checkLimit('rows', this.#rowsBefore + this.#rows.lines.length);
    this.origin.checkLimit('cells', this.#cellCount);
  }

  refuseLongLine(): never {
    throw this.origin.error(this.#line + 1, `has more than ${LIMITS.rowLength} characters.`, 'LIMIT_EXCEEDED');
  }

  /** The rows since the last table. */
  finish(): Steps<Table> {
    const [rows, count] = [this.#rows, this.#cellCount];
    this.#rowsBefore += rows.lines.length;
    [this.#rows, this.#cellCount] = [LineParser.#startRows(), 0];
    const cells = { indices: this.#indices.subarray(0, count), values: this.#values.subarray(0, count) };
    const file = { width: this.#width, firstIndex: this.#firstIndex, hasLabelLists: this.#hasLabelLists };
    return makeLibsvmTable({ ...rows, ...cells, ...file }, this.origin);
  }

  #refuse(problem: string): never {
    throw this.origin.error(this.#line, problem);
  }

  #addLine(line: string): void {
    const { ends, queries, lines } = this.#rows;
    const { length } = line;
    let [place, fieldCount, previous] = [0, 0, -1];
    if (++this.#line === 1 && SIZES_LINE.test(line)) return;
    for (; ; fieldCount++) {
      while (place < length && line.charCodeAt(place) <= SPACE) place++;
      if (place === length || line.charCodeAt(place) === HASH) break;
      // Digits, a colon and a plain decimal are read here, and any other field from its text.
      const start = place;
      let index = 0;
      let digits = 0;
      let colon = -1;
      let point = -1;
      let isPlain = true;
      for (; place < length; place++) {
        const code = line.charCodeAt(place);
        if (code >= ZERO && code < COLON) digits = digits * 10 + (code - ZERO);
        else if (code <= SPACE || code === HASH) break;
        else if (code === COLON && colon < 0) {
          index = isPlain && place > start ? digits : -1;
          colon = place;
          digits = 0;
        } else if (code === POINT && colon >= 0 && point < 0) point = place;
        else isPlain = false;
      }
      if (colon < 0 || index < 0) {
        const field = line.slice(start, place);
        if (fieldCount === 0 && colon < 0) this.#addLabels(field);
        else if (/^qid:./.test(field) && !(lines.length in queries)) queries[lines.length] = field.slice(4);
        else this.#refuse(`has ${showValue(field)}, where a whole index and a value are needed, such as 12:0.5.`);
        continue;
      }
      const digitCount = place - colon - (point < 0 ? 1 : 2);
      const value =
        isPlain && digitCount > 0 && digitCount <= EXACT_DIGITS
          ? digits / POWERS_OF_TEN[point < 0 ? 0 : place - point - 1]
          : parseNumber(line.slice(colon + 1, place));
      if (value === undefined) this.#refuse(`has ${showValue(line.slice(start, place))}, whose value is no number.`);
      this.#addCell(index, previous, value);
      previous = index;
    }
    if (fieldCount === 0) this.#blankLines++;
    else {
      ends.push(this.#cellCount);
      lines.push(this.#line);
    }
  }

  #addLabels(field: string): void {
    const { labels, labelLists, lines } = this.#rows;
    const label = parseNumber(field);
    if (label !== undefined) labels[lines.length] = label;
    else if (LABEL_LIST.test(field)) {
      labelLists[lines.length] = field.split(',').map(Number);
      this.#hasLabelLists = true;
    } else
      this.#refuse(`starts with ${showValue(field)}, where a label such as 2.5, or a list such as 1,4, is needed.`);
  }

  #addCell(index: number, previous: number, value: number): void {
    if (index === previous) this.#refuse(`has the index ${index} twice.`);
    if (index < previous) this.#refuse(`has the index ${index} after ${previous}. The indexes of a line must ascend.`);
    if (index > LIMITS.features) {
      const problem = `has the index ${index}, and a table has at most ${LIMITS.features} features.`;
      throw this.origin.error(this.#line, problem, 'LIMIT_EXCEEDED');
    }
    if (index === 0 && this.givenFirstIndex === 1) this.#refuse('has the index 0, but `firstIndex` is 1.');
    if (index === 0) this.#firstIndex = 0;
    if (index >= this.#width) this.#width = index + 1;
    if (this.#cellCount === this.#indices.length)
      [this.#indices, this.#values] = [lengthen(this.#indices), lengthen(this.#values)];
    this.#indices[this.#cellCount] = index;
    this.#values[this.#cellCount++] = value;
  }
}

export async function* readLibsvm(content: Content, settings: ReadSettings, inBatches: boolean): AsyncGenerator<Table> {
  const { name, signal, firstIndex } = settings;
  const parser = new LineParser(new Origin(name, 'line'), firstIndex);
  // Only a comment can hold what is not ASCII, so its bytes need not be valid.
  const decode = createDecoder(settings.encoding, name, false);
  let [rest, hasYielded] = ['', false];
  for await (const chunk of content) {
    const text = decode(chunk);
    // A last carriage return may have its line feed in the next chunk.
    const end = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r'));
    if (end >= 0) parser.addLines((rest + text.slice(0, end + 1)).replace(/\r?\n$|\r$/, ''));
    rest = end < 0 ? rest + text : text.slice(end + 1);
    if (rest.length > LIMITS.rowLength) parser.refuseLongLine();
    if (!inBatches || parser.size < BATCH_SIZE) continue;
    hasYielded = true;
    yield await driveSteps(parser.finish(), signal);
  }
  parser.addLines(rest + decode());
  if (parser.size > 0 || !hasYielded) yield await driveSteps(parser.finish(), signal);
}
