import type { Pointer, TrainingExports } from '../kernel/exports.js';
import type { Job } from '../kernel/work.js';

/** Lines of CSV, how they are written, and where their cells go. See assembly/read/lines.ts. */
export interface LinesInput {
  readonly start: Pointer;
  readonly rowCount: number;
  readonly width: number;
  readonly delimiter: number;
  readonly mark: number;
  readonly powers: Pointer;
  readonly numbers: Pointer;
  readonly forms: Pointer;
  readonly contents: Pointer;
  readonly texts: Pointer;
}

/** Gives the number of bytes in `texts`, or -1 if the lines are not plain. */
export const readLinesJob: Job<LinesInput, number, TrainingExports> = {
  name: 'read-lines',
  run: ({ exports }, { start, rowCount, width, delimiter, mark, powers, numbers, forms, contents, texts }, lane) =>
    exports.readLines(lane.workspace, start, rowCount, width, delimiter, mark, powers, numbers, forms, contents, texts),
};
