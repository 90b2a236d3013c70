// Cuts JSON into its lines or top-level items, so that `JSON.parse` sees one at a time.
import { LIMITS } from '../../core/limits.js';
import { refuseFile, refuseSize } from './refusals.js';

export interface Item {
  readonly text: string;
  /** Where `text` starts. */
  readonly line: number;
}

/** Takes text in pieces of any size. */
export interface Splitter {
  write(text: string): Item[];
  end(): Item[];
}

const MAY_NEED_RESPELLING = /[{,]\s*"\d+"\s*:|[:,[]\s*-?(?:\d{16}|NaN|Infinity)/;
const STRING_OR_ODD_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"(?:\s*:)?|(?<![\w.+-])-?(?:\d{16,}|NaN|Infinity)(?![\w.])/g;

/** `JSON.parse`, without its losses. A key of digits comes back with a space before it. */
export function parseJson(text: string): unknown {
  return JSON.parse(MAY_NEED_RESPELLING.test(text) ? text.replace(STRING_OR_ODD_NUMBER, respell) : text);
}

function respell(token: string): string {
  // An object would put keys such as "2020" first, and sort them.
  if (token[0] === '"') return /^"\d+"\s*:$/.test(token) ? `" ${token.slice(1)}` : token;
  // Python writes these.
  if (token.endsWith('NaN')) return 'null';
  if (token.endsWith('Infinity')) return token.replace('Infinity', '1e999');
  // A long identifier would be rounded.
  return `"${token}"`;
}

export function refuseLine(name: string, line: number, problem: string, cause?: unknown): never {
  return refuseFile(`In ${name}, line ${line} ${problem}`, cause);
}

function checkLength({ length }: string, name: string, line: number): void {
  if (length <= LIMITS.jsonCharacters) return;
  const problem = `line ${line} starts a record or column of more than ${LIMITS.jsonCharacters} characters.`;
  refuseSize(`In ${name}, ${problem} Write the table as an array of records, or as one record to a line.`);
}

export function splitLines(name: string): Splitter {
  let pending = '';
  let line = 1;
  let blankLines = 0;
  function write(piece: string): Item[] {
    const lines = piece.split('\n');
    lines[0] = pending + lines[0];
    checkLength(lines[0], name, line);
    pending = lines.pop() as string;
    const items = lines.map((text) => ({ text: text.trim(), line: line++ })).filter(({ text }) => text !== '');
    // No other limit would stop a small gzip file of line ends.
    blankLines += lines.length - items.length;
    if (blankLines > LIMITS.rows) refuseSize(`${name} has more than ${LIMITS.rows} blank lines. Remove them.`);
    return items;
  }
  return { write, end: () => write('\n') };
}

const [LINE_FEED, QUOTE, COMMA, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [
  10, 34, 44, 92, 91, 93, 123, 125,
];

/** Finds the items of an array, or the `"key": value` members of an object. */
export class ItemSplitter implements Splitter {
  /** Known once there is an item. */
  isObject = false;
  #depth = 0;
  #isInString = false;
  #isEscaped = false;
  #hasClosed = false;
  #hasItems = false;
  #pending = '';
  #line = 1;
  #itemLine = 1;

  constructor(private readonly name: string) {}

  write(piece: string): Item[] {
    const items: Item[] = [];
    let start = 0;
    for (let index = 0; index < piece.length; index++) {
      const code = piece.charCodeAt(index);
      if (this.#isInString) {
        this.#isInString = this.#isEscaped || code !== QUOTE;
        this.#isEscaped = !this.#isEscaped && code === BACKSLASH;
      } else if (code === LINE_FEED) this.#line++;
      else if (this.#depth === 0) {
        this.#readOutside(piece[index]);
        start = index + 1;
      } else if (code === QUOTE) this.#isInString = true;
      else if (code === OPEN_LIST || code === OPEN_OBJECT) this.#depth++;
      else if (
        code === COMMA ? this.#depth === 1 : (code === CLOSE_LIST || code === CLOSE_OBJECT) && --this.#depth === 0
      ) {
        // A bracket of the wrong kind stays in the item, which makes it invalid.
        const isWrong = code === (this.isObject ? CLOSE_LIST : CLOSE_OBJECT);
        const text = this.#pending + piece.slice(start, isWrong ? index + 1 : index);
        if (this.#hasItems || code === COMMA || text.trim() !== '') items.push({ text, line: this.#itemLine });
        [this.#pending, this.#itemLine, this.#hasItems, this.#hasClosed] = ['', this.#line, true, code !== COMMA];
        start = index + 1;
      }
    }
    if (this.#depth > 0) this.#pending += piece.slice(start);
    checkLength(this.#pending, this.name, this.#itemLine);
    return items;
  }

  end(): Item[] {
    if (this.#depth === 0) return [];
    return refuseLine(this.name, this.#itemLine, 'starts JSON that is never closed. The file may be cut short.');
  }

  #readOutside(character: string): void {
    if (character.trim() === '') return;
    if (this.#hasClosed) {
      refuseLine(this.name, this.#line, "goes on after the JSON ends. For JSON Lines, set `format` to 'jsonl'.");
    }
    if (!'[{'.includes(character)) refuseLine(this.name, this.#line, 'does not start a JSON array or object.');
    [this.isObject, this.#depth, this.#itemLine] = [character === '{', 1, this.#line];
  }
}
