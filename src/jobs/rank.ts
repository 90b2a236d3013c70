import type { Pointer, TrainingExports } from '../kernel/exports.generated.js';
import type { Job } from '../kernel/work.js';

export interface RankInput {
  readonly columns: Pointer;
  readonly rowCount: number;
  /** `codes` is where a numeric feature's ranks go, and 0 for a categorical one. */
  readonly features: readonly { readonly index: number; readonly codes: Pointer }[];
  readonly onlyToShrink: boolean;
  /** The order to put the rows in, or 0 to leave them. */
  readonly order: Pointer;
  readonly wantsDigests: boolean;
}

/** Gives the digest of each feature, if they are wanted. */
export const rankJob: Job<RankInput, number[], TrainingExports> = {
  name: 'rank',
  run({ exports }, { columns, rowCount, features, onlyToShrink, order, wantsDigests }, { workspace }) {
    const digests: number[] = [];
    for (const { index, codes } of features) {
      if (wantsDigests) digests.push(exports.digestColumn(columns, index, rowCount));
      if (codes) exports.rankColumn(columns, index, rowCount, codes, workspace, onlyToShrink ? rowCount : 0);
      if (order) exports.reorderColumn(columns, index, order, rowCount, workspace);
    }
    return digests;
  },
};

/** Sorts the targets, and notes in `order` where each row came from. */
export const orderRowsJob: Job<{ targets: Pointer; rowCount: number; order: Pointer }, void, TrainingExports> = {
  name: 'order-rows',
  run({ exports }, { targets, rowCount, order }, { workspace }) {
    exports.orderRowsByValue(targets, rowCount, order, workspace);
    exports.reorderCells(targets, 8, order, rowCount, workspace);
  },
};

export interface FoldInput {
  readonly fold: Pointer;
  readonly features: readonly { readonly index: number; readonly room: Pointer; readonly isCategorical: boolean }[];
}

/** Gives the categories of each categorical feature that the fold's training rows have, by their old codes. */
export const takeFoldJob: Job<FoldInput, { index: number; codes: Uint32Array }[], TrainingExports> = {
  name: 'take-fold',
  run({ exports, memory }, { fold, features }, { workspace }) {
    return features.flatMap(({ index, room, isCategorical }) => {
      const count = exports.takeFoldColumn(fold, index, room, workspace);
      return isCategorical ? [{ index, codes: new Uint32Array(memory.buffer, workspace + 4, count).slice() }] : [];
    });
  },
};
