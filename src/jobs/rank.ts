import type { Pointer, TrainingExports } from '../kernel/exports.js';
import type { Job } from '../kernel/work.js';

export interface RankInput {
  readonly columns: Pointer;
  readonly rowCount: number;
  /** Each has room for four bytes a row. */
  readonly features: readonly { readonly index: number; readonly codes: Pointer }[];
  readonly onlyToShrink: boolean;
}

export const rankJob: Job<RankInput, void, TrainingExports> = {
  name: 'rank',
  run({ exports }, { columns, rowCount, features, onlyToShrink }, { workspace }) {
    for (const { index, codes } of features)
      exports.rankColumn(columns, index, rowCount, codes, workspace, onlyToShrink);
  },
};

export const orderRowsJob: Job<{ values: Pointer; rowCount: number; order: Pointer }, void, TrainingExports> = {
  name: 'order-rows',
  run({ exports }, { values, rowCount, order }, { workspace }) {
    exports.orderRowsByValue(values, rowCount, order, workspace);
  },
};
