// hyparquet is handed one page at a time, so that each can be checked first and reading can pause between them.
import CRC32 from 'crc-32';
import type { ColumnMetaData, DecodedArray, SchemaElement, SchemaTree } from 'hyparquet';
import { parquetHeader, readPage } from 'hyparquet/src/column.js';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import type { ColumnDecoder } from 'hyparquet/src/types.js';
import { LIMITS } from '../../core/limits.js';
import { scaleDecimal } from './cells.js';
import { isCount, readerOf, unpackPage } from './parquet-checks.js';
import { assertIntact } from './refusals.js';

export function isDateColumn({ type, converted_type, logical_type }: SchemaElement): boolean {
  return type === 'INT96' || /^(?:DATE|TIMESTAMP)/.test(converted_type ?? logical_type?.type ?? '');
}

/** The cells of a flat column in one row group, a page at a time. */
export function* readPages(
  bytes: Uint8Array,
  { codec, total_uncompressed_size }: ColumnMetaData,
  schemaPath: [root: SchemaTree, field: SchemaTree],
  rowCount: number,
): Generator<DecodedArray> {
  const [, { element, path }] = schemaPath;
  const scale = element.converted_type === 'DECIMAL' ? (element.scale ?? 0) : undefined;
  const finish = (cells: DecodedArray): DecodedArray =>
    scale === undefined ? cells : Array.from<unknown, unknown>(cells, (cell) => readDecimal(cell, scale));
  const decoder: ColumnDecoder = {
    type: element.type as ColumnDecoder['type'],
    // hyparquet would round a decimal twice.
    element: scale === undefined ? element : { ...element, converted_type: undefined },
    pathInSchema: path,
    schemaPath,
    codec,
    parsers: DEFAULT_PARSERS,
    utf8: false,
  };
  const reader = readerOf(bytes);
  let dictionary: DecodedArray | undefined;
  let bytesLeft = Number(total_uncompressed_size) || LIMITS.unpackedBytes;

  for (let rowsLeft = rowCount; rowsLeft > 0; ) {
    const header = parquetHeader(reader);
    const body = bytes.subarray(reader.offset, reader.offset + header.compressed_page_size);
    assertIntact(
      body.length === header.compressed_page_size && isCount(header.uncompressed_page_size, bytesLeft),
      'A page is too long.',
    );
    assertIntact(header.crc === undefined || header.crc === CRC32.buf(body), 'A page fails its checksum.');
    bytesLeft -= header.uncompressed_page_size;
    const unpacked = unpackPage(header, body, decoder, rowsLeft);
    const { data = [] } = readPage(
      reader,
      header,
      { ...decoder, compressors: { [codec]: () => unpacked } },
      dictionary,
      0,
    );
    if (header.type === 'DICTIONARY_PAGE') {
      dictionary = finish(convert(data, decoder));
      continue;
    }
    const { num_values, encoding = '' } = header.data_page_header_v2 ?? header.data_page_header ?? {};
    const isCoded = encoding.endsWith('_DICTIONARY');
    const isWhole = data.length === num_values && !(Array.isArray(data) && data.includes(undefined));
    assertIntact(isWhole && (dictionary || !isCoded), 'A page lacks values.');
    rowsLeft -= data.length;
    yield isCoded ? data : finish(data);
  }
}

/** Stored as an integer, or as the bytes of one, most significant first. */
function readDecimal(cell: unknown, scale: number): unknown {
  if (!(cell instanceof Uint8Array)) return cell === null ? null : scaleDecimal(cell as bigint | number, scale);
  const unsigned = cell.reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
  return scaleDecimal(BigInt.asIntN(8 * cell.length, unsigned), scale);
}
