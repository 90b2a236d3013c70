import type { RunOptions } from '../core/options.js';
import type { Table } from '../data/table.js';
import { driveSteps } from '../kernel/drive.js';
import { execute } from '../parallel/execute.js';
import { sharesMemory } from '../parallel/node-threads.js';
import type { CsvOptions } from './csv-options.js';
import { CsvReader } from './csv-reader.js';
import { pieceLength, readPlainLines } from './plain-lines.js';
import { type Chunks, findCut, readUtf8Runs } from './utf8-runs.js';

/** Already checked. */
type Options = CsvOptions & RunOptions & { readonly name: string };

/** Until the kernel can take over, bytes are read in runs of this length. */
const FIRST_RUN_LENGTH = 1 << 15;
/** JavaScript is slow until it is compiled, so the kernel takes over after this much if it can. */
const HEAD_LENGTH = 1 << 11;
/** Less than this is read sooner than the kernel is compiled. */
const FEWEST_KERNEL_BYTES = 1 << 14;
/** Less than this is read sooner than threads start. */
const POOL_AFTER_BYTES = 1 << 25;
const PIECES_PER_POOL_RUN = 8;

/** Yields one table, or with `inBatches` the same rows as tables of a few megabytes each. */
export async function* readCsv(chunks: Chunks, options: Options, inBatches: boolean): AsyncGenerator<Table> {
  const reader = new CsvReader(options);
  const { threads, signal } = options;
  let bytesRead = 0;
  let batchStart = 0;
  const usesPool = (): boolean => threads !== 1 && bytesRead >= POOL_AFTER_BYTES && sharesMemory();

  function nextLength(): number {
    const layout = reader.plainLayout;
    return layout
      ? pieceLength(layout) * (usesPool() ? PIECES_PER_POOL_RUN : 1)
      : Math.min(FIRST_RUN_LENGTH + bytesRead, 1 << 20);
  }

  function readRun(bytes: Uint8Array): Promise<void> {
    const layout = reader.plainLayout;
    if (!layout) return driveSteps(reader.writeBytes(bytes), signal);
    return execute((engine) => readPlainLines(engine, reader, layout, bytes, usesPool()), { threads, signal });
  }

  async function readFirstRun(bytes: Uint8Array): Promise<void> {
    if (bytes.length < FEWEST_KERNEL_BYTES) return readRun(bytes);
    await driveSteps(reader.foresee(bytes), signal);
    const cut = findCut(bytes, 0, HEAD_LENGTH);
    await readRun(bytes.subarray(0, cut));
    await readRun(bytes.subarray(cut));
  }

  for await (const bytes of readUtf8Runs(chunks, options, nextLength)) {
    await (bytesRead === 0 ? readFirstRun(bytes) : readRun(bytes));
    bytesRead += bytes.length;
    yield* reader.rows.batches.splice(0);
    if (inBatches && bytesRead - batchStart >= nextLength() / 2) {
      reader.rows.endBatch();
      batchStart = bytesRead;
    }
  }
  const last = await driveSteps(reader.finish(), signal);
  yield* reader.rows.batches.splice(0);
  yield last;
}
