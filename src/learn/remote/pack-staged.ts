// Staged data as parcels, with no pointers. A fold or a choice of features is only a step from data that has been sent.

import { bytesOf } from '../../core/arrays.js';
import type { Parcel } from '../../core/executor.js';
import { takeValues } from '../../data/column.js';
import type { NumberArray, Schema } from '../../data/schema.js';
import { denseOf, storedOf } from '../../data/sparse-cells.js';
import { truthOf } from '../../data/truth.js';
import type { Fold } from '../../folds/folds.js';
import { ColumnRecord } from '../../kernel/column-record.js';
import type { Engine, Work } from '../../kernel/work.js';
import { writeSchema } from '../../model/format/header.js';
import { compact } from '../../model/tree/tree.js';
import { findPlaces } from '../stage/fold.js';
import type { Origin, Source, Staged } from '../stage/stage.js';

const NONE = new Uint8Array();

/** A worker gives each column the type that it has here, on which the room that it takes depends. */
export const COLUMN_TYPES = [
  Float64Array,
  Float32Array,
  Int32Array,
  Uint32Array,
  Int16Array,
  Uint16Array,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
];
/** A fold travels as one of these for each row, or 0 for a row on neither side. */
export const SIDES = { train: 1, test: 2 } as const;

const typeOf = (cells: NumberArray): number => COLUMN_TYPES.findIndex(({ name }) => name === cells[Symbol.toStringTag]);

/** A worker takes derived features for ordinary columns, whose categories must ascend. It needs only their number. */
function plainSchema(schema: Schema): Schema {
  if (!schema.columns) return schema;
  const features = schema.features.map(({ name, categories }) => ({
    name,
    categories: categories?.toSorted() ?? null,
  }));
  return { ...schema, features, matrixNames: null };
}

/**
 * Each column is two arrays, in the smaller of two forms: its own bytes and nothing, or its codes and their values.
 * Ranking is quick, so a worker repeats it rather than wait for both codes and values that all differ.
 */
export function* packColumns(engine: Engine, source: Source): Work<Parcel> {
  const { data, columns, outside, origin } = source;
  const { rowCount, schema, groups, times } = data;
  const places = source.order ? yield* findPlaces(engine, source) : null;
  const { targets, weights, exposures, events } = truthOf(data);
  const ofRows = [targets, weights, groups?.ofRow, times, exposures, events];
  const arrays = ofRows.map((numbers): Parcel['arrays'][number] => (numbers ? compact(numbers) : NONE));
  for (const [index, given] of data.columns.entries()) {
    const cells = denseOf(given);
    const column = new ColumnRecord(engine, columns, index);
    const table = schema.features[index].categories ? undefined : (outside?.tables.get(index) ?? column.viewTable());
    if (table && !column.filledRows && column.cellBytes * rowCount + table.byteLength < cells.byteLength) {
      const codes = column.viewCells(rowCount, true);
      arrays.push(places ? yield* takeValues(codes, places) : codes, table);
    } else arrays.push(bytesOf(cells), NONE);
  }
  const texts = schema.features.map((_, index) => (schema.columns ? undefined : data.texts?.[index]));
  return {
    header: {
      kind: 'columns',
      layout: origin?.layout,
      schema: writeSchema(plainSchema(schema)),
      types: data.columns.map((cells) => typeOf(storedOf(cells))),
      texts: texts.map((text) => text?.texts ?? null),
    },
    arrays: [...arrays, ...texts.flatMap((text) => (text ? [text.codes] : []))],
  };
}

/** Without a layout, the worker notes the fold and stages nothing. */
export function packFold(rowCount: number, fold: Fold, { layout, derivation }: Partial<Origin>): Parcel {
  const sides = new Uint8Array(rowCount);
  for (const side of ['train', 'test'] as const) {
    const [rows, mark] = [fold[side], SIDES[side]];
    for (let index = 0; index < rows.length; index++) sides[rows[index]] = mark;
  }
  return { header: { kind: 'fold', layout, derivation }, arrays: [sides] };
}

/** Each step from the ranked data that `staged` comes from, and that data. */
export function listSteps(staged: Staged): { source: Source; steps: Parcel[] } {
  const { source: parent, fold, features = [] } = staged.origin as Origin;
  if (!parent) return { source: staged as Source, steps: [] };
  const { source, steps } = listSteps(parent);
  const step = fold
    ? packFold(parent.data.rowCount, fold, staged.origin as Origin)
    : { header: { kind: 'features' }, arrays: [Uint32Array.from(features)] };
  return { source, steps: [...steps, step] };
}
