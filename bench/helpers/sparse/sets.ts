// Sparse tables of two classes: bibtex, and generated ones whose words are about as unevenly used as a language's.

import { fileURLToPath } from 'node:url';
import seedrandom from 'seedrandom';
import { readTable } from 'treefit';

export interface SparseSet {
  readonly indptr: Int32Array;
  readonly indices: Int32Array;
  readonly data: Float32Array;
  readonly shape: readonly [number, number];
  readonly labels: Uint8Array;
}

interface Shape {
  readonly rows: number;
  readonly width: number;
  readonly cellsInRow: number;
  /** Otherwise every filled cell is 1. */
  readonly hasAmounts?: boolean;
}

const BIBTEX = fileURLToPath(new URL('../../../../shared/suite/tasks/bibtex.svm.gz', import.meta.url));
const SHARE_OF_TELLING_WORDS = 0.1;

async function readBibtex(): Promise<SparseSet> {
  const table = await readTable(BIBTEX);
  const [labels, ...columns] = table.names.map((name) => table.column(name) as Float32Array);
  const [indptr, indices, data]: number[][] = [[0], [], []];
  for (let row = 0; row < table.rowCount; row++) {
    for (const [index, cells] of columns.entries()) if (cells[row] !== 0) data[indices.push(index) - 1] = cells[row];
    indptr.push(data.length);
  }
  const cells = { indptr: Int32Array.from(indptr), indices: Int32Array.from(indices), data: Float32Array.from(data) };
  return { ...cells, shape: [table.rowCount, columns.length], labels: Uint8Array.from(labels) };
}

function generate({ rows, width, cellsInRow, hasAmounts }: Shape): SparseSet {
  const random = seedrandom.alea('sparse');
  const slopes = Float64Array.from({ length: width }, () => (random() < SHARE_OF_TELLING_WORDS ? random() * 4 - 2 : 0));
  const indices = new Int32Array(rows * cellsInRow);
  const data = new Float32Array(indices.length);
  const labels = new Uint8Array(rows);
  const lastRows = new Int32Array(width).fill(-1);
  for (let row = 0; row < rows; row++) {
    const words = indices.subarray(row * cellsInRow, (row + 1) * cellsInRow);
    for (let count = 0; count < cellsInRow; ) {
      const word = Math.floor(width * random() ** 3);
      if (lastRows[word] !== row) words[count++] = word;
      lastRows[word] = row;
    }
    words.sort();
    let score = random() * 2 - 1;
    for (let place = 0, cell = row * cellsInRow; place < cellsInRow; place++, cell++) {
      data[cell] = hasAmounts ? 0.01 + random() : 1;
      score += slopes[words[place]] * data[cell];
    }
    labels[row] = Number(score > 0);
  }
  const indptr = Int32Array.from({ length: rows + 1 }, (_, row) => row * cellsInRow);
  return { indptr, indices, data, shape: [rows, width], labels };
}

export const SETS = {
  bibtex: readBibtex,
  words: () => generate({ rows: 74_000, width: 1836, cellsInRow: 69 }),
  amounts: () => generate({ rows: 74_000, width: 1836, cellsInRow: 69, hasAmounts: true }),
  wide: () => generate({ rows: 200_000, width: 100_000, cellsInRow: 30 }),
  'huge-words': () => generate({ rows: 1_000_000, width: 100_000, cellsInRow: 30 }),
  'huge-amounts': () => generate({ rows: 1_000_000, width: 100_000, cellsInRow: 30, hasAmounts: true }),
};
export type SetName = keyof typeof SETS;
