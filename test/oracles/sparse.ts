import seedrandom from 'seedrandom';
import { load } from 'treefit';
import { assertSameBytes } from './assertions';

/** What a filled cell may hold. */
const VALUES = [
  () => 1,
  (random) => Math.ceil(random() * 4),
  (random) => random(),
  (random) => random() - 0.5,
  (random) => -Math.ceil(random() * 3),
  (random) => (random() < 0.3 ? NaN : Math.round(random() * 20 - 5) / 4),
  () => NaN,
];

/** Rows of columns that differ in kind and in how full they are. One column has no zero, and one only zeros. */
export function makeSparseProblem({ seed = 0, rows = 300, width = 40, density = 0.15, classes = 0 }) {
  const random = seedrandom(`${seed}`);
  const shares = Array.from({ length: width }, (_, index) => [1, 0][index - 8] ?? density * 3 * random() ** 2);
  const slopes = shares.map(() => (random() - 0.5) * 4);
  const matrix = Array.from({ length: rows }, () =>
    shares.map((share, index) => (random() < share ? VALUES[index % VALUES.length](random) + 0 : 0)),
  );
  const amounts = matrix.map((row) =>
    row.reduce((sum, cell, index) => sum + (Number.isNaN(cell) ? 1 : cell) * slopes[index], random()),
  );
  const sorted = amounts.toSorted((left, right) => left - right);
  const target = classes ? amounts.map((each) => `c${Math.floor((sorted.indexOf(each) * classes) / rows)}`) : amounts;
  return { matrix, sparse: toSparse(matrix), target };
}

export function toSparse(matrix) {
  const sparse = { indptr: [0], indices: [], data: [], shape: [matrix.length, matrix[0].length] };
  for (const row of matrix) {
    for (const [index, cell] of row.entries()) {
      if (cell === 0) continue;
      sparse.indices.push(index);
      sparse.data.push(cell);
    }
    sparse.indptr.push(sparse.data.length);
  }
  return sparse;
}

export function toLibsvm(matrix, labels, firstIndex = 1) {
  const spell = (cell, index) => (cell === 0 ? '' : ` ${index + firstIndex}:${cell}`);
  return matrix.map((row, place) => `${labels[place]}${row.map(spell).join('')}\n`).join('');
}

/** The model of sparse data differs from that of its dense form only in saying so. */
export function assertSameModel(ofSparse, ofDense) {
  const { schema, ...rest } = ofSparse.toJSON();
  assertSameBytes(load({ ...rest, schema: { ...schema, isSparse: undefined, firstIndex: undefined } }), ofDense);
}
