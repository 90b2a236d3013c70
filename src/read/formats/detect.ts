import { isObject } from '../../core/options/rules.js';
import { type Content, joinBytes } from '../byte-source.js';
import { FORMATS, type Format, type ReadSettings } from '../read-options.js';
import { createDecoder } from './decode-text.js';
import { parseJson } from './json-text.js';
import { wrapsRows } from './json-wrapper.js';
import { refuseFile } from './refusals.js';

const HEAD_LENGTH = 256;
/** How far to look for the end of the first line of JSON. */
const LONGEST_HEAD = 1 << 22;

export const SAVE_AS_TABLE = 'Save the table as CSV, xlsx, JSON, Parquet or Arrow.';
const MODEL = 'a treefit model, where a table is needed.';

const SIGNATURES: readonly [start: string, format: Format][] = [
  // With the first byte of a Thrift record, since PAR1 could name a column.
  ['PAR1\x15', 'parquet'],
  ['ARROW1\0\0', 'arrow'],
  ['\xff\xff\xff\xff', 'arrow'],
  ['PK\x03\x04', 'xlsx'],
  ['PK\x05\x06', 'xlsx'],
];

const OTHER_FILES: readonly [start: string, description: string][] = [
  ['\xd0\xcf\x11\xe0', 'an old .xls file, or a workbook with a password. Save it as xlsx, without a password.'],
  ['\x89TREEFIT', MODEL],
  ['%PDF-', `a PDF document. ${SAVE_AS_TABLE}`],
  ['SQLite format 3\0', `an SQLite database. ${SAVE_AS_TABLE}`],
  ['\x80\x04\x95', `a Python pickle. ${SAVE_AS_TABLE}`],
  ['\x80\x05\x95', `a Python pickle. ${SAVE_AS_TABLE}`],
  ['FEA1\0', 'a Feather file of version 1. Save it as version 2.'],
  ['\x28\xb5\x2f\xfd', 'packed with Zstandard. Unpack it first.'],
  ['\xfd7zXZ', 'packed with xz. Unpack it first.'],
  ['BZh91AY', 'packed with bzip2. Unpack it first.'],
  ['\x1f\x8b', 'gzipped twice. Unpack it first.'],
];

/** Not a header such as `[id],[name]`. */
const JSON_START = /^(?:\{\s*(?:["}]|$)|\[\s*(?:[[\]{"]|(?:[\d.e+-]+|true|false|null)\s*,|$))/;

/** A label and a query or a cell, or with no label two cells. */
const LIBSVM_START =
  /^\s*(?:[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?(?:,\d+)*|nan|(?:qid|\d+):[\d.e+-]+)\s+(?:qid:\w+|-?\d+:[\w.+-]+)(?:[\s#]|$)/i;
/** Files of several labels often start with their numbers of rows, features and labels. */
export const SIZES_LINE = /^\d+ \d+ \d+ *(?=[\r\n]|$)/;
const LONGEST_LIBSVM_HEAD = 1 << 14;

/** The first bytes, one to a character. */
export async function readSignature(content: Content): Promise<string> {
  return String.fromCharCode(...joinBytes(await content.peek(16)).subarray(0, 16));
}

export async function detectFormat(content: Content, settings: ReadSettings): Promise<Format> {
  const signature = await readSignature(content);
  const isMatch = ([start]: readonly string[]): boolean => signature.startsWith(start);
  const other = OTHER_FILES.find(isMatch);
  if (other) refuseFile(`${settings.name} is ${other[1]}`);
  // An encrypted file starts with the length of a page's header, where a plain one has a Thrift record.
  if (/^PAR[1E]..\0\0/s.test(signature)) return 'parquet';
  return SIGNATURES.find(isMatch)?.[1] ?? detectText(content, settings);
}

/**
 * A row such as `3<tab>12:30` is libsvm in form. It is a table's if a header with tabs stands above it as a comment would,
 * if a later field has no colon, or if every colon of `head` could be that of a time.
 */
function isDelimited(head: string, line: RegExpExecArray): boolean {
  const fields = line[0].split('#')[0].trim();
  if (fields.includes('\t') && /^#.*\t/m.test(head.slice(0, line.index))) return true;
  const wholeLines = head.slice(0, Math.max(head.lastIndexOf('\n'), line.index + line[0].length));
  return /[\t,]/.test(fields) && (/\t[^\t:]+(?:\t|$)/.test(fields) || !/:(?![0-5]\d\b)/.test(wholeLines));
}

/** Goes by the first line that is more than a label, one cell or a comment, and in doubt by the file's name. */
async function isLibsvm(content: Content, settings: ReadSettings): Promise<boolean> {
  if (FORMATS.csv.options.some((option) => option in settings && option !== 'encoding')) return false;
  const decode = createDecoder(settings.encoding, settings.name, false);
  const head = (await content.peek(HEAD_LENGTH))
    .map(decode)
    .join('')
    .slice(0, LONGEST_LIBSVM_HEAD)
    .replace(SIZES_LINE, '');
  const line = /^[ \t]*(?![\d.:e+-]*[ \t]*(?:#|$))\S.*/im.exec(head);
  if (line && !LIBSVM_START.test(line[0])) return false;
  return (line !== null && !isDelimited(head, line)) || /\.(?:(?:lib)?svm|svmlight)(?:\.gz)?$/i.test(settings.name);
}

async function detectText(content: Content, settings: ReadSettings): Promise<Format> {
  const { name, encoding } = settings;
  if (await isLibsvm(content, settings)) return 'libsvm';
  for (let length = HEAD_LENGTH; ; length *= 4) {
    const head = (await content.peek(length))
      .map(createDecoder(encoding, name, false))
      .join('')
      .trimStart();
    if (/^<(?:\?xml|!doctype|html|table)\b/i.test(head)) refuseFile(`${name} is HTML or XML. ${SAVE_AS_TABLE}`);
    if (/^\{\s*"format":\s*"treefit",\s*"version"/.test(head)) refuseFile(`${name} is ${MODEL}`);
    // JSON below a comment or a Markdown fence would pass for a CSV file of one column.
    if (/^(?:(?:\/[/*]|```).*\r?\n)+\s*(?:\[\s*[[{]|\{\s*")/.test(head)) return 'json';
    if (head !== '' && !JSON_START.test(head)) return 'csv';
    const lineEnd = head.search(/[\r\n]/);
    const line = head.slice(0, lineEnd < 0 ? undefined : lineEnd).trimEnd();
    const [next] = head.slice(line.length).trimStart();
    if (next) return /[\]}]/.test(line.slice(-1)) && !',]}'.includes(next) ? 'jsonl' : 'json';
    if (content.received < length) return line === '' ? 'csv' : isRecord(line) ? 'jsonl' : 'json';
    if (length >= LONGEST_HEAD) return line === '' ? 'csv' : 'json';
  }
}

/** As opposed to an object of columns, or one that wraps its rows. */
function isRecord(line: string): boolean {
  try {
    const value = line[0] === '{' && parseJson(line);
    if (!isObject(value) || wrapsRows(value)) return false;
    return Object.values(value).some((cell) => cell === null || typeof cell !== 'object');
  } catch {
    return false;
  }
}
