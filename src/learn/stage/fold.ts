// Stages the rows of one fold from data that is ranked already. The result is what staging its training rows alone
// would give: values and categories that only its test rows have are gone.

import { takeValues } from '../../data/column.js';
import { takeTargets } from '../../data/kept-rows.js';
import { takeRelations } from '../../data/row-relations.js';
import type { Feature, Truth } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { type SparseCells, takeCells } from '../../data/sparse-cells.js';
import { takeTruth, truthOf } from '../../data/truth.js';
import type { Fold } from '../../folds/folds.js';
import { type FoldInput, takeFoldJob } from '../../jobs/rank.js';
import { ColumnRecord } from '../../kernel/column-record.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { runRanges } from '../../kernel/ranges.js';
import { COLUMN, FOLD } from '../../kernel/records.generated.js';
import type { Engine, Work } from '../../kernel/work.js';
import type { Context } from '../../parallel/context.js';
import { CELLS_RANKED_PER_MILLISECOND } from './features.js';
import { takeListed } from './sparse-columns.js';
import { keepFeatures, type Layout, type Staged, stageTargets, viewOrder } from './stage.js';

export interface TestRows extends Truth {
  readonly columns: Pointer;
  /** In place of `columns`, where the fold's source is staged as sparse. */
  readonly sparse?: readonly SparseCells[];
}

/** Where each row of the data stands in the staged columns. */
export function* findPlaces(engine: Engine, { data: { rowCount }, order }: Staged): Work<Uint32Array> {
  const rows = viewOrder(engine, order, rowCount);
  const places = new Uint32Array(rowCount);
  yield* inSlices(rowCount, (start, end) => {
    for (let place = start; place < end; place++) places[rows ? rows[place] : place] = place;
  });
  return places;
}

/** Kernels read rows four at a time. */
function stageRowList({ region }: Context, rows: Uint32Array): Pointer {
  const padded = new Uint32Array(rows.length + 4);
  padded.set(rows);
  return region.copyIn(padded);
}

/** The columns of a fold's two sides, and its features, which lack the categories that only test rows have. */
interface Sides extends Record<'training' | 'held', Pick<Staged, 'columns' | 'sparse'>> {
  readonly features: readonly Feature[];
}

function* takeSparse(sparse: readonly SparseCells[], features: readonly Feature[], { train, test }: Fold): Work<Sides> {
  const [training, held]: SparseCells[][] = [[], []];
  for (const cells of sparse) {
    training.push((yield* takeCells(cells, train)) as SparseCells);
    held.push((yield* takeCells(cells, test)) as SparseCells);
  }
  return { features, training: { columns: 0, sparse: training }, held: { columns: 0, sparse: held } };
}

function* takeRanked(
  context: Context,
  source: Staged,
  { train, test }: Fold,
  layout: Layout,
  order: Pointer,
): Work<Sides> {
  const { engine, region } = context;
  const { exports } = engine;
  const whole = source.data;
  const places = yield* findPlaces(engine, source);
  const ordered = viewOrder(engine, order, train.length);
  const trainPlaces = yield* takeValues(places, ordered ? yield* takeValues(train, ordered) : train);
  const testPlaces = yield* takeValues(places, test);

  const features: Feature[] = [...whole.schema.features];
  const [columns, testColumns] = [0, 1].map(() => region.allocate(features.length * COLUMN.bytes));
  const fold = region.copyInRecord(FOLD, {
    source: (source.outside ? keepFeatures(context, source, [...features.keys()]) : source).columns,
    training: columns,
    trainingRows: stageRowList(context, trainPlaces),
    trainingCount: train.length,
    test: testColumns,
    testRows: stageRowList(context, testPlaces),
    testCount: test.length,
    needsValues: Number(layout.needsValues),
  });
  const listed: number[] = [];
  const rooms: FoldInput['features'][number][] = [];
  for (const [index, { categories }] of features.entries()) {
    if (new ColumnRecord(engine, source.columns, index).filledRows) listed.push(index);
    else
      rooms.push({
        index,
        room: region.allocate(exports.foldColumnBytes(fold, index)),
        isCategorical: categories !== null,
      });
  }
  if (listed.length > 0) {
    yield* takeListed(context, source, listed, trainPlaces, { columns, layout });
    yield* takeListed(context, source, listed, testPlaces, { columns: testColumns });
  }
  yield* runRanges({
    job: takeFoldJob,
    milliseconds: (rooms.length * whole.rowCount) / CELLS_RANKED_PER_MILLISECOND / 2,
    workspaceBytes: exports.rankScratchBytes(whole.rowCount),
    count: rooms.length,
    inputOf: ({ start, end }) => ({ fold, features: rooms.slice(start, end) }),
    accept(found) {
      for (const { index, codes } of found) {
        const categories = features[index].categories as readonly string[];
        features[index] = { ...features[index], categories: Array.from(codes, (code) => categories[code - 1]) };
      }
    },
  });
  return { features, training: { columns }, held: { columns: testColumns } };
}

/** `source` must be ranked, unless the layout needs only values. */
export function* stageFold(
  context: Context,
  source: Staged,
  { train, test }: Fold,
  layout: Layout,
): Work<{ staged: Staged; test: TestRows }> {
  const whole = source.data;
  const trainTargets = yield* takeValues(whole.targets, train);
  const { targets, order } = yield* stageTargets(context, trainTargets, layout);
  const { features, training, held } = source.sparse
    ? yield* takeSparse(source.sparse, whole.schema.features, { train, test })
    : yield* takeRanked(context, source, { train, test }, layout, order);
  const data = {
    ...whole,
    schema: { ...whole.schema, features },
    rowCount: train.length,
    targets: trainTargets,
    byTarget: yield* takeTargets(whole.byTarget, train),
    weights: whole.weights && (yield* takeValues(whole.weights, train)),
    amounts: whole.amounts && (yield* takeTruth(whole.amounts, train)),
    events: whole.events && (yield* takeValues(whole.events, train)),
    ...(yield* takeRelations(whole, train)),
    inputRows: whole.inputRows ? yield* takeValues(whole.inputRows, train) : train,
  };
  const origin = { layout, source, fold: { train, test } };
  return {
    staged: { data, ...training, targets, order, origin, digests: test.length === 0 ? source.digests : [] },
    test: { ...held, ...(yield* takeTruth(truthOf(whole), test)) },
  };
}
