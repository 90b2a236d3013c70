// hyparquet decodes the pages. It trusts the sizes in them, and one wrong byte can make it fill all memory, so they
// are handed to it one at a time, after a check.
import CRC32 from 'crc-32';
import type { ColumnMetaData, SchemaElement, SchemaTree } from 'hyparquet';
import { parquetHeader, readPage } from 'hyparquet/src/column.js';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { type Compressors, compressors } from 'hyparquet-compressors';
import { LIMITS } from '../../core/limits.js';
import { scaleDecimal } from './cells.js';
import { assertIntact } from './refusals.js';
import { unpackZstd } from './zstd.js';

type PageHeader = ReturnType<typeof parquetHeader>;
type Decoder = Parameters<typeof readPage>[2];
type Cells = NonNullable<ReturnType<typeof readPage>['data']>;

const CODECS: Compressors = { ...compressors, ZSTD: (input, length) => unpackZstd(input, new Uint8Array(length)) };

/** Writers fill up a page's last run of packed values. */
const MOST_PADDING = 1024;

export function isDateColumn({ type, converted_type, logical_type }: SchemaElement): boolean {
  return type === 'INT96' || /^(?:DATE|TIMESTAMP)/.test(converted_type ?? logical_type?.type ?? '');
}

/** The cells of a flat column in one row group, a page at a time. */
export function* readPages(
  bytes: Uint8Array,
  { codec, total_uncompressed_size }: ColumnMetaData,
  schemaPath: [root: SchemaTree, field: SchemaTree],
  rowCount: number,
): Generator<Cells> {
  const [, { element, path }] = schemaPath;
  const scale = element.converted_type === 'DECIMAL' ? (element.scale ?? 0) : undefined;
  const finish = (cells: Cells): Cells =>
    scale === undefined ? cells : Array.from<unknown, unknown>(cells, (cell) => readDecimal(cell, scale));
  const decoder: Decoder = {
    type: element.type as Decoder['type'],
    // hyparquet would round a decimal twice.
    element: scale === undefined ? element : { ...element, converted_type: undefined },
    pathInSchema: path,
    schemaPath,
    codec,
    parsers: DEFAULT_PARSERS,
    utf8: false,
  };
  const reader = readerOf(bytes);
  let dictionary: Cells | undefined;
  let bytesLeft = Number(total_uncompressed_size) || LIMITS.unpackedBytes;

  for (let rowsLeft = rowCount; rowsLeft > 0; ) {
    const header = parquetHeader(reader);
    const body = bytes.subarray(reader.offset, reader.offset + header.compressed_page_size);
    bytesLeft -= header.uncompressed_page_size;
    assertIntact(body.length === header.compressed_page_size && bytesLeft >= 0, 'A page is too long.');
    assertIntact(header.crc === undefined || header.crc === CRC32.buf(body), 'A page fails its checksum.');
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

/** Checks the counts in a page, and gives the part of it that was packed. */
function unpackPage(header: PageHeader, body: Uint8Array, { codec, element }: Decoder, rowsLeft: number): Uint8Array {
  const { data_page_header: first, data_page_header_v2: second, dictionary_page_header: dictionary } = header;
  const levelsLength = second ? second.repetition_levels_byte_length + second.definition_levels_byte_length : 0;
  const length = header.uncompressed_page_size - levelsLength;
  const packed = body.subarray(length === 0 ? body.length : levelsLength);
  const unpacked =
    second?.is_compressed === false || length === 0 ? packed : decompressPage(packed, length, codec, CODECS);
  const page = header.type === 'DATA_PAGE' ? first : second;
  if (header.type === 'DICTIONARY_PAGE' || !page) {
    assertIntact(dictionary && dictionary.num_values <= length, 'A dictionary is too long.');
    return unpacked;
  }

  const { num_values: count, encoding } = page;
  assertIntact(count >= 0 && count <= rowsLeft && (!second || second.num_nulls >= 0), 'A page has too many rows.');
  let values = unpacked;
  if (element.repetition_type !== 'REQUIRED') {
    const end = second ? 0 : 4 + readerOf(unpacked).view.getUint32(0, true);
    const levels = second ? body.subarray(0, levelsLength) : unpacked.subarray(4, end);
    assertIntact(countRuns(levels, 1, count) >= count, 'A page lacks its nulls.');
    values = unpacked.subarray(end);
  }
  if (encoding === 'RLE' || encoding.endsWith('_DICTIONARY')) {
    if (element.type === 'BOOLEAN') countRuns(values.subarray(4), 1, count);
    else countRuns(values.subarray(1), values[0], count);
  }
  return unpacked;
}

/** Walks runs of repeated or bit-packed values, none of which may be longer than the page. */
function countRuns(bytes: Uint8Array, bitWidth: number, most: number): number {
  const reader = readerOf(bytes);
  let total = 0;
  while (total < most && reader.offset < bytes.length) {
    const header = readVarInt(reader) >>> 0;
    const [isPacked, count] = [header % 2 === 1, header >>> 1];
    total += isPacked ? 8 * count : count;
    reader.offset += isPacked ? count * bitWidth : Math.ceil(bitWidth / 8);
    assertIntact(total <= most + MOST_PADDING && bitWidth <= 32 && header !== 1, 'A run is too long.');
  }
  return total;
}

function readerOf(bytes: Uint8Array): { view: DataView; offset: number } {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

/** Stored as an integer, or as the bytes of one, most significant first. */
function readDecimal(cell: unknown, scale: number): unknown {
  if (!(cell instanceof Uint8Array)) return cell === null ? null : scaleDecimal(cell as bigint | number, scale);
  const unsigned = cell.reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
  return scaleDecimal(BigInt.asIntN(8 * cell.length, unsigned), scale);
}
