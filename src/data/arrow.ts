// What the cells of an Arrow table mean, for files and for tables in memory. apache-arrow and flechette convert dates,
// decimals and long integers differently, by their options and not always exactly, so those are read from the buffers.
import { bisectRight } from 'd3-array';
import { TreefitError } from '../core/errors.js';
import type { Steps } from '../core/steps.js';
import { Collector, collectInSlices } from './collector.js';
import { PARSE_COST } from './slices.js';
import { spellTime } from './text/times.js';
import {
  decodeBytes,
  holdsRowLabels,
  NANOSECONDS,
  scaleDecimal,
  type Temporal,
  TIME_UNITS,
  toDuration,
  toInterval,
  toMoment,
} from './typed-cells.js';

/** The part of a table that apache-arrow and flechette have in common. */
export interface ArrowTable {
  readonly numRows: number;
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  getChildAt(index: number): unknown;
}

interface Field {
  readonly name: string;
  readonly type: Type;
}

/** Each kind of type has only some of these. */
interface Type extends Readonly<Record<'typeId' | 'bitWidth' | 'precision' | 'scale' | 'unit', number>> {
  readonly dictionary: Type;
  readonly children: readonly Field[];
}

/** A column's share of a record batch. The methods are apache-arrow's and flechette's, in that order. */
interface Chunk {
  readonly type: Type;
  readonly length: number;
  readonly nullCount: number;
  readonly values: Int32Array;
  readonly children: readonly Chunk[];
  readonly dictionary: Vector;
  getValid?(row: number): boolean;
  isValid?(row: number): boolean;
}

interface Vector {
  readonly data: readonly Chunk[];
  get(row: number): unknown;
}

type CellAt = (row: number) => unknown;
type VectorClass = new (chunks: readonly Chunk[]) => Vector;

/** A column of a table, or a member of a column of structs. */
export interface ArrowColumn {
  readonly name: string;
  readonly holds: Temporal | 'lists' | undefined;
  /** One for each record batch. `numbers` are the cells, where the buffer holds just those. */
  readonly parts: readonly { readonly length: number; readonly numbers?: Int32Array; open(): CellAt }[];
}

/** The ids of types, which the Arrow format fixes. */
enum Id {
  Dictionary = -1,
  Null = 1,
  Integer = 2,
  Float = 3,
  Decimal = 7,
  Date = 8,
  Time = 9,
  Timestamp = 10,
  Interval = 11,
  Struct = 13,
  Duration = 18,
  RunEnds = 22,
}
const LIST_IDS = [12, 14, 16, 17, 21, 25, 26];

export function isArrowTable(data: object): data is ArrowTable {
  return typeof (data as ArrowTable).getChildAt === 'function' && Array.isArray((data as ArrowTable).schema?.fields);
}

/** Members of structs get dotted names, and the row labels of pandas are left out. */
export function listArrowColumns(table: ArrowTable, subject: string): ArrowColumn[] {
  const { fields, metadata, endianness } = table.schema as {
    fields: Field[];
    metadata?: Map<string, string>;
    endianness?: number;
  };
  if (endianness)
    throw new TreefitError(
      'INVALID_FILE',
      `${subject} is big-endian Arrow. Save it on a little-endian machine, or as Parquet.`,
    );
  return fields.flatMap((field, index) => {
    const vector = table.getChildAt(index) as Vector;
    const chains = vector.data.map((chunk) => [chunk]);
    return holdsRowLabels(field.name, metadata?.get('pandas'))
      ? []
      : listMembers(field, chains, vector.constructor as VectorClass);
  });
}

/** A chain has a chunk, and then those of the structs around it, any of which may be null in a row. */
function listMembers({ name, type }: Field, chains: Chunk[][], Vector: VectorClass): ArrowColumn[] {
  if (type.typeId === Id.Struct) {
    return type.children.flatMap((child, index) => {
      const inner = chains.map((chain) => [chain[0].children[index], ...chain]);
      return listMembers({ name: `${name}.${child.name}`, type: child.type }, inner, Vector);
    });
  }
  const isPlain = type.typeId === Id.Integer ? type.bitWidth < 64 : type.typeId === Id.Float && type.precision > 0;
  const parts = chains.map(([chunk, ...outer]) => ({
    length: chunk.length,
    numbers:
      isPlain && ![chunk, ...outer].some(({ nullCount }) => nullCount)
        ? chunk.values.subarray(0, chunk.length)
        : undefined,
    open: () => [chunk, ...outer].reduce(maskNulls, openChunk(type, chunk, Vector)),
  }));
  return [{ name: name ?? '', holds: judgeType(type), parts }];
}

function judgeType({ typeId, dictionary, children }: Type): ArrowColumn['holds'] {
  if (typeId === Id.Dictionary || typeId === Id.RunEnds) return judgeType(dictionary ?? children[1].type);
  if (typeId === Id.Date || typeId === Id.Timestamp) return 'dates';
  if (typeId === Id.Time || typeId === Id.Duration || typeId === Id.Interval) return 'times';
  return typeId === Id.Struct || LIST_IDS.includes(typeId) ? 'lists' : undefined;
}

function maskNulls(cellAt: CellAt, chunk: Chunk): CellAt {
  if (chunk.type.typeId === Id.Null) return () => null;
  return chunk.nullCount ? (row) => ((chunk.getValid?.(row) ?? chunk.isValid?.(row)) ? cellAt(row) : null) : cellAt;
}

function openChunk(type: Type, chunk: Chunk, Vector: VectorClass): CellAt {
  const { typeId, unit, bitWidth } = type;
  const { values, children } = chunk;
  const view = (values && new DataView(values.buffer, values.byteOffset, values.byteLength)) as DataView;
  const int32 = (index: number): number => view.getInt32(4 * index, true);
  const int64 = (index: number): bigint => view.getBigInt64(8 * index, true);
  const open = (type: Type, chunk: Chunk): CellAt => maskNulls(openChunk(type, chunk, Vector), chunk);
  const step = NANOSECONDS[TIME_UNITS[unit]];
  switch (typeId) {
    case Id.Integer:
      return (row) => values[row];
    case Id.Date:
      return (row) => (unit ? Number(int64(row)) : 86_400_000 * int32(row));
    case Id.Timestamp:
      return (row) => toMoment(int64(row) * step);
    case Id.Time:
    case Id.Duration:
      return (row) => toDuration((bitWidth === 32 ? BigInt(int32(row)) : int64(row)) * step);
    case Id.Interval:
      if (unit === 2) return (row) => toInterval(int32(4 * row), int32(4 * row + 1), int64(2 * row + 1));
      return (row) => (unit ? 86_400_000 * int32(2 * row) + int32(2 * row + 1) : toInterval(int32(row), 0, 0n));
    case Id.Decimal:
      return (row) => {
        let word = ((row + 1) * bitWidth) / 32 - 1;
        let unscaled = BigInt(int32(word));
        while (word-- > (row * bitWidth) / 32) unscaled = (unscaled << 32n) | BigInt(int32(word) >>> 0);
        return scaleDecimal(unscaled, type.scale);
      };
    case Id.RunEnds: {
      const cellAt = open(type.children[1].type, children[1]);
      return (row) => cellAt(bisectRight(children[0].values, row, 0, children[0].length));
    }
    case Id.Dictionary: {
      const entryAt =
        dictionaries.get(chunk.dictionary) ?? openDictionary(chunk.dictionary, (part) => open(type.dictionary, part));
      return (row) => entryAt(Number(values[row]));
    }
  }
  const vector = new Vector([chunk]);
  return (row) => {
    const cell = vector.get(row);
    return cell instanceof Uint8Array && judgeType(type) !== 'lists' ? decodeBytes(cell) : cell;
  };
}

/** Many record batches share a dictionary, whose entries are each decoded once. */
const dictionaries = new WeakMap<Vector, CellAt>();

function openDictionary(dictionary: Vector, open: (part: Chunk) => CellAt): CellAt {
  let total = 0;
  const ends = dictionary.data.map(({ length }) => (total += length));
  const parts = dictionary.data.map(open);
  const known = new Map<number, unknown>();
  const entryAt = (key: number): unknown => {
    if (!known.has(key)) {
      const part = bisectRight(ends, key);
      known.set(key, parts[part](key - (ends[part - 1] ?? 0)));
    }
    return known.get(key);
  };
  dictionaries.set(dictionary, entryAt);
  return entryAt;
}

/** A column's cells as a program would give them. */
export function* readArrowCells({ holds, parts }: ArrowColumn, rowCount: number): Steps<ArrayLike<unknown>> {
  if (parts.length === 1 && parts[0].numbers) return parts[0].numbers;
  const collector = new Collector('', true, rowCount);
  let [part, first, next] = [0, 0, 0];
  let cellAt: CellAt = () => null;
  const collect = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      for (; row === next; next += parts[part++].length) [first, cellAt] = [row, parts[part].open()];
      const cell = cellAt(row - first);
      collector.set(
        row,
        typeof cell !== 'number' || !holds ? cell : holds === 'dates' ? new Date(cell) : spellTime(cell),
      );
    }
  };
  return (yield* collectInSlices([collector], rowCount, collect, PARSE_COST))[0][1];
}
