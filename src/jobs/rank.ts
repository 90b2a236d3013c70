import type { Pointer, TrainingExports } from '../kernel/exports.js';
import type { Job } from '../kernel/work.js';

export interface RankInput {
  readonly columns: Pointer;
  readonly rowCount: number;
  /** `codes` is where a numeric feature's ranks go, and 0 for a categorical one. */
  readonly features: readonly { readonly index: number; readonly codes: Pointer }[];
  readonly onlyToShrink: boolean;
  /** The order to put the rows in, or 0 to leave them. */
  readonly order: Pointer;
}

export const rankJob: Job<RankInput, void, TrainingExports> = {
  name: 'rank',
  run({ exports }, { columns, rowCount, features, onlyToShrink, order }, { workspace }) {
    for (const { index, codes } of features) {
      if (codes) exports.rankColumn(columns, index, rowCount, codes, workspace, onlyToShrink);
      if (order) exports.reorderColumn(columns, index, order, rowCount, workspace);
    }
  },
};

export interface OrderInput {
  readonly targets: Pointer;
  readonly weights: Pointer;
  readonly rowCount: number;
  readonly order: Pointer;
}

/** Sorts the targets and weights by target, and notes in `order` where each row came from. */
export const orderRowsJob: Job<OrderInput, void, TrainingExports> = {
  name: 'order-rows',
  run({ exports }, { targets, weights, rowCount, order }, { workspace }) {
    exports.orderRowsByValue(targets, rowCount, order, workspace);
    for (const floats of [targets, weights]) if (floats) exports.reorderCells(floats, 8, order, rowCount, workspace);
  },
};
