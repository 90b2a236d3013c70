import readSheets, { SheetNotFoundError } from 'read-excel-file/universal';
import { LIMITS } from '../../core/limits.js';
import { refuseOption } from '../../core/options.js';
import { showValue } from '../../core/show-value.js';
import { spellDate } from '../../data/dates.js';
import { listNames } from '../../data/names.js';
import type { Table } from '../../data/table.js';
import { driveSteps } from '../../kernel/drive.js';
import type { Content } from '../byte-source.js';
import type { ReadSettings } from '../read-options.js';
import { tableFromRows } from '../read-rows.js';
import { spellCell } from './cells.js';
import { refuseFile, refuseSize } from './refusals.js';
import { openArchive } from './xlsx-archive.js';

interface Sheet {
  readonly sheet: string;
  /** Undefined for a sheet that is a chart. */
  readonly data: readonly (readonly unknown[])[] | undefined;
}

export async function readWorkbook(content: Content, settings: ReadSettings): Promise<Table> {
  const { name, sheet: choice } = settings;
  const { size, read } = await content.openRanges();
  if (size > LIMITS.heldBytes) refuseSize(`${name} has more than ${LIMITS.heldBytes} bytes. Save the table as CSV.`);
  const { bytes, faults } = openArchive(await read(0, size), name, choice === undefined);
  await content.pace.pause();
  const sheets = await readChosen(bytes, choice, name).catch((error: Error) => {
    throw [...faults].find(([path]) => error.message.includes(`"${path}"`))?.[1] ?? error;
  });
  const filled = sheets.filter(({ data }) => data?.some((row) => row.some(isFilled)));
  if (filled.length > 1) {
    const names = listNames(filled.map(({ sheet }) => sheet));
    refuseOption(`${name} has data in ${filled.length} sheets: ${names}. Choose one with \`sheet\`.`);
  }
  const { sheet, data = [] } = filled[0] ?? sheets[0];
  const place = `sheet ${showValue(sheet)} of ${name}`;
  if (filled.length === 0) refuseFile(`There is no table in ${choice === undefined ? name : place}: it is empty.`);
  const rows = spellRows(data, settings);
  return driveSteps(tableFromRows(rows, { ...settings, decimal: undefined, name: place }), settings.signal);
}

/** Text is a name. Failing that it may be a name in another letter case, or a number, as a command line gives it. */
async function readChosen(zip: Uint8Array, choice: string | number | undefined, name: string): Promise<Sheet[]> {
  try {
    // The types of read-excel-file leave out `sheets`, here and on its error.
    return await readSheets(zip.buffer as ArrayBuffer, (choice === undefined ? {} : { sheets: [choice] }) as object);
  } catch (error) {
    if (error instanceof TypeError && choice !== undefined) {
      // It fails on a sheet that is a chart, unless it reads others too.
      const all = await readChosen(zip, undefined, name);
      return all.filter(({ sheet }, index) => choice === sheet || choice === index + 1);
    }
    if (!(error instanceof SheetNotFoundError)) throw error;
    const fold = (text: unknown): string => String(text).normalize().toLowerCase();
    const { sheets } = error as SheetNotFoundError & { sheets: string[] };
    const meant = sheets.find((sheet) => fold(sheet) === fold(choice)) ?? sheets[Number(choice) - 1];
    if (meant !== undefined) return readChosen(zip, meant, name);
    return refuseOption(`${name} has no \`sheet\` ${showValue(choice)}. Its sheets are ${listNames(sheets)}.`);
  }
}

function isFilled(cell: unknown): boolean {
  return cell !== null;
}

function* spellRows(rows: NonNullable<Sheet['data']>, settings: ReadSettings): Generator<string[]> {
  const margin = rows.reduce(
    (least, row) => (row.some(isFilled) ? Math.min(least, row.findIndex(isFilled)) : least),
    Infinity,
  );
  for (const row of rows) yield row.slice(margin).map((cell) => spellSheetCell(cell, settings));
}

function spellSheetCell(cell: unknown, settings: ReadSettings): string {
  if (!(cell instanceof Date)) return spellCell(cell, settings) as string;
  // A time is stored as a fraction of a day, and read-excel-file rounds it down, often to just below the second.
  return spellDate(cell.getTime() + (cell.getUTCMilliseconds() === 999 ? 1 : 0));
}
