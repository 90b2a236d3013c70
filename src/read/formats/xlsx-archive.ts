// read-excel-file unpacks whatever a workbook declares, checks no checksum, and fills a sheet out to its farthest cell.
// So the archive is opened here first, and only what is safe is passed on.
import CRC32 from 'crc-32';
import { unzipSync, zipSync } from 'fflate';
import { TreefitError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { SAVE_AS_TABLE } from './detect.js';
import { assertIntact, refuseFile, refuseSize } from './refusals.js';

export interface Archive {
  /** A zip of the parts that are needed, not compressed. */
  readonly bytes: Uint8Array;
  /** By path, why a sheet was left out. That matters only if it is read. */
  readonly faults: ReadonlyMap<string, TreefitError>;
}

/** Charts and the caches of pivot tables can be larger than the data. */
const NEEDED_PART = /^xl\/(?!pivot|drawings|charts|externalLinks|calcChain).*\.xml(?:\.rels)?$/;

const ROW_OR_CELL = /<(?:\w+:)?(row|c)\s(?:[^<>]*?\s)?r\s*=\s*["']([A-Z]*)([^"'<]*)[^<>]*>/g;
/** A formula, and no value or an empty one. An empty text is a value. */
const UNCALCULATED = /<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f\b[^<>]*>(?:[^<>]*<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>/;
const LAST_ROW = 2 ** 22;

/** With `readsAll`, the limit on cells is for all sheets together. */
export function openArchive(zip: Uint8Array, name: string, readsAll: boolean): Archive {
  const parts = unpack(zip, name);
  const faults = new Map<string, TreefitError>();
  let cellCount = 0;
  for (const [path, bytes] of Object.entries(parts)) {
    const xml = new TextDecoder().decode(bytes);
    if (!xml.includes('sheetData')) continue;
    const { rows, columns } = measureSheet(xml);
    cellCount = (readsAll ? cellCount : 0) + rows * columns;
    const formula = UNCALCULATED.exec(xml)?.[1];
    if (cellCount > LIMITS.sheetCells) {
      const problem = `${name} spans more than ${LIMITS.sheetCells} cells: a sheet has ${rows} rows of ${columns} columns.`;
      const advice = 'Delete any stray cell far from the table, choose another `sheet`, or save the table as CSV.';
      faults.set(path, new TreefitError('LIMIT_EXCEEDED', `${problem} ${advice}`));
    } else if (formula) {
      const advice = 'Open the file in a spreadsheet program and save it, or choose another `sheet`.';
      faults.set(
        path,
        new TreefitError('INVALID_FILE', `In ${name}, the formula in ${formula} has no saved value. ${advice}`),
      );
    }
    if (faults.has(path)) delete parts[path];
  }
  return { bytes: zipSync(parts, { level: 0 }), faults };
}

function unpack(zip: Uint8Array, name: string): Record<string, Uint8Array> {
  const sizes = new Map<string, number>();
  let total = 0;
  unzipSync(zip, {
    filter(entry) {
      sizes.set(entry.name, entry.originalSize);
      if (NEEDED_PART.test(entry.name)) total += Math.max(entry.size, entry.originalSize);
      return false;
    },
  });
  if (!sizes.has('xl/workbook.xml')) refuseFile(`${name} is ${describeZip(sizes)}`);
  if (total > LIMITS.workbookBytes) {
    refuseSize(`${name} unpacks to more than ${LIMITS.workbookBytes} bytes. Save the table as CSV or Parquet.`);
  }
  const parts = unzipSync(zip, { filter: (entry) => NEEDED_PART.test(entry.name) });
  const checksums = findChecksums(zip);
  for (const bytes of Object.values(parts)) assertIntact(checksums.has(CRC32.buf(bytes)), 'A part fails its checksum.');
  return parts;
}

function describeZip(entries: ReadonlyMap<string, unknown>): string {
  if (entries.has('content.xml')) return 'an OpenDocument file, such as .ods. Save it as xlsx or CSV.';
  if (entries.has('xl/workbook.bin')) return 'a binary .xlsb workbook. Save it as xlsx.';
  if (entries.has('[Content_Types].xml')) return `an Office document, but not a workbook. ${SAVE_AS_TABLE}`;
  return 'a zip archive, not a workbook. Unpack it first.';
}

/** Those in the zip's directory, which fflate does not tell. */
function findChecksums(zip: Uint8Array): Set<number> {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.length);
  const checksums = new Set<number>();
  for (let position = 0; position + 20 <= zip.length; position++) {
    if (view.getUint32(position, true) === 0x02014b50) checksums.add(view.getInt32(position + 16, true));
  }
  return checksums;
}

/** Cells that only carry a style do not count. */
function measureSheet(xml: string): { rows: number; columns: number } {
  const size = { rows: 0, columns: 0 };
  let lastRow = 0;
  for (const [tag, element, letters, digits] of xml.matchAll(ROW_OR_CELL)) {
    lastRow = Math.max(lastRow, Number(digits));
    assertIntact(lastRow <= LAST_ROW, 'A cell has no valid address.');
    if (element === 'row' || tag.endsWith('/>')) continue;
    size.rows = lastRow;
    size.columns = Math.max(
      size.columns,
      [...letters].reduce((column, letter) => 26 * column + letter.charCodeAt(0) - 64, 0),
    );
  }
  return size;
}
