import { type FileMetaData, parquetMetadata, parquetSchema } from 'hyparquet';
import { LIMITS } from '../../core/limits.js';
import type { Content, Ranges } from '../byte-source.js';
import { isDateColumn, readPages } from './parquet-pages.js';
import { assertIntact, checkUnpackedSize, refuseFile, refuseSize } from './refusals.js';
import type { TableCollector } from './table-collector.js';

/** The length of the metadata, and `PAR1`. */
const TRAILER_LENGTH = 8;

/** Reads one column of one row group at a time. */
export async function* readParquet(content: Content, table: TableCollector): AsyncGenerator<void> {
  const { name } = content;
  const file = await content.openRanges();
  const metadata = await readMetadata(file);
  const root = parquetSchema(metadata);
  const columns = table.open(root.children.map(({ element }) => element.name));
  const groups = metadata.row_groups.filter((group) => group.num_rows !== 0n);
  const rowCount = groups.reduce((sum, group) => sum + Number(group.num_rows), 0);
  // Some writers leave the total at 0.
  assertIntact(metadata.num_rows === 0n || rowCount === Number(metadata.num_rows), 'The row groups do not add up.');
  table.expectRows(rowCount);
  const chunks = groups.flatMap((group) => group.columns);
  const unpacked = chunks.reduce((sum, { meta_data }) => sum + Number(meta_data?.total_uncompressed_size ?? 0), 0);
  checkUnpackedSize(unpacked, file.size, name);

  for (const group of groups) {
    const groupRows = Number(group.num_rows);
    assertIntact(groupRows > 0, 'A row group has a negative length.');
    const start = table.beginRows(groupRows);
    const chunksByName = new Map(group.columns.map(({ meta_data }) => [meta_data?.path_in_schema[0], meta_data]));
    for (const [index, field] of root.children.entries()) {
      const { element, children } = field;
      const column = columns[index];
      if (children.length > 0 || element.repetition_type === 'REPEATED' || isOpaque(element)) column.markNested(start);
      if (column.isNested) continue;
      column.holdsDates = isDateColumn(element);
      const chunk = chunksByName.get(element.name);
      assertIntact(chunk, 'A row group lacks a column.');
      if (chunk.codec === 'LZO') refuseFile(`${name} is packed with LZO. Save it with Snappy, Zstandard or gzip.`);
      const [offset, length] = [chunk.dictionary_page_offset || chunk.data_page_offset, chunk.total_compressed_size];
      if (length > LIMITS.heldBytes && length < file.size) {
        refuseSize(`${name} has more than ${LIMITS.heldBytes} bytes in one column. Save it in smaller row groups.`);
      }
      const bytes = await file.read(Number(offset), Number(offset + length));
      let row = start;
      for (const cells of readPages(bytes, chunk, [root, field], groupRows)) {
        yield column.add(row, cells);
        row += cells.length;
      }
    }
    yield table.endRows();
  }
}

async function readMetadata({ size, read }: Ranges): Promise<FileMetaData> {
  const trailer = await read(size - TRAILER_LENGTH, size);
  const length = new DataView(trailer.buffer, trailer.byteOffset).getUint32(0, true);
  return parquetMetadata(await read(size - TRAILER_LENGTH - length, size), { geoparquet: false });
}

/** Bytes that stand for a structure. */
function isOpaque({ converted_type, logical_type }: FileMetaData['schema'][number]): boolean {
  return /^(?:JSON|BSON|INTERVAL|GEOMETRY|GEOGRAPHY)$/.test(converted_type ?? logical_type?.type ?? '');
}
