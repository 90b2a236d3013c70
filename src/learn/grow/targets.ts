// The grower of CART and forests for several targets.

import { PLAN_BYTES } from '../../core/kernel-constants.generated.js';
import { inSlices } from '../../data/slices.js';
import type { Grower } from '../../jobs/grow.js';
import type { Region } from '../../kernel/arena.js';
import type { Pointer, SeveralTargetsExports } from '../../kernel/exports.generated.js';
import { writeRecord } from '../../kernel/record.js';
import { TARGET_TABLE } from '../../kernel/records.generated.js';
import { BINARY } from '../../kernel/several-targets.generated.js';
import type { Work } from '../../kernel/work.js';
import { addKernels } from '../../parallel/runtime.js';
import type { Fitting } from '../plan.js';
import { viewOrder } from '../stage/stage.js';

export { noteScales } from '../target-scales.js';

/** Copies the targets into the arena row by row, in the order of the staged rows, and describes them at `record`. */
function* stageTable({ engine, data, order }: Fitting, region: Region, record: Pointer): Work<void> {
  const { rowCount, byTarget = [], schema } = data;
  const width = Math.ceil(byTarget.length / 4) * 4;
  const values = region.allocate(rowCount * width * 8);
  const table = new Float64Array(engine.memory.buffer, values, rowCount * width);
  const rows = viewOrder(engine, order, rowCount);
  const copy = (start: number, end: number): void => {
    table.fill(0, start * width, end * width);
    for (const [target, column] of byTarget.entries()) {
      for (let place = start; place < end; place++) table[place * width + target] = column[rows ? rows[place] : place];
    }
  };
  yield* inSlices(rowCount, copy, width);
  const impurityScale = (schema.classes ? 2 : 1) / byTarget.length;
  const fields = { impurityScale, values, rowCount, targetCount: byTarget.length, rowBytes: width * 8 };
  writeRecord(engine.memory, record, TARGET_TABLE, fields);
}

export function* stageTargetsGrower(fitting: Fitting, region: Region): Work<Grower> {
  const { planTargets } = addKernels<SeveralTargetsExports>(BINARY);
  const plan = region.allocate(PLAN_BYTES + TARGET_TABLE.bytes);
  yield* stageTable(fitting, region, plan + PLAN_BYTES);
  planTargets(fitting.plan, plan, region.allocate(fitting.data.rowCount * 8));
  return {
    plan,
    layOut: 'layOutTargetsWorkspace',
    open: 'openTargetsWorkspace',
    grow: 'growTargetsTree',
    emit: 'emitTargetsTree',
  };
}
