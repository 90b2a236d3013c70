import type { Pointer, TrainingExports } from '../kernel/exports.generated.js';
import type { Job } from '../kernel/work.js';

export interface TwinsInput {
  readonly columns: Pointer;
  readonly featureCount: number;
  readonly rowCount: number;
  readonly weights: Pointer;
}

/** For a row's hash, its two slots in the hash table and its mark. */
export const TWIN_BYTES_PER_ROW = 17;

/** Gives 1 for each row that has the features of another row, but not its weight. */
export const twinsJob: Job<TwinsInput, Uint8Array, TrainingExports> = {
  name: 'twins',
  onlyReads: true,
  run({ exports, memory }, { columns, featureCount, rowCount, weights }, { workspace }) {
    const marks = workspace + 16 * rowCount;
    for (let index = 0; index < featureCount; index++) exports.hashColumn(columns, index, rowCount, workspace);
    exports.markUnequalTwins(workspace, weights, rowCount, workspace + 8 * rowCount, marks);
    return new Uint8Array(memory.buffer, marks, rowCount).slice();
  },
};
