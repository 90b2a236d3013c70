import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { evaluate, fitSync, load, readBatches, readTable } from 'treefit';
import { describe, expect, test } from 'vitest';
import { enterFolder, run } from '../../cli/in-process';
import { assertSameModel, makeSparseProblem, toLibsvm } from '../../oracles/sparse';

const read = (text, options?) => readTable(Buffer.from(text), options);
const listColumns = (table) => Object.fromEntries(table.names.map((name) => [name, [...table.column(name)]]));

async function* inPieces(bytes, length) {
  for (let start = 0; start < bytes.length; start += length) yield bytes.subarray(start, start + length);
}

describe('a libsvm file', () => {
  const TEXT = '# made by é\n+1 1:0.5 3:-2e1 # one\n\n-1\n2.5\t2:.25  3:nan \n';
  const COLUMNS = { label: [1, -1, 2.5], f1: [0.5, 0, 0], f2: [0, 0, 0.25], f3: [-20, 0, NaN] };

  test.each(
    Object.entries({
      plain: Buffer.from(TEXT),
      gzipped: gzipSync(TEXT),
      'with CRLF': Buffer.from(TEXT.replaceAll('\n', '\r\n')),
      'with CR': Buffer.from(TEXT.replaceAll('\n', '\r')),
      'with no last line end': Buffer.from(TEXT.trimEnd()),
      'with a byte order mark': Buffer.from(`\ufeff${TEXT}`),
      'in Latin-1': Buffer.from(TEXT, 'latin1'),
    }),
  )('is read %s, in pieces of any length', async (_, bytes) => {
    for (const length of [1, 7, 1000]) expect(listColumns(await readTable(inPieces(bytes, length)))).toEqual(COLUMNS);
  });

  test('is read in the `encoding` that is given, as any text is', async () => {
    const bytes = Buffer.from(`\ufeff${TEXT}`, 'utf16le');
    expect(listColumns(await readTable(bytes, { encoding: 'utf-16le' }))).toEqual(COLUMNS);
    await expect(readTable(bytes)).rejects.toThrow('set `encoding`');
  });

  test('gives each number exactly', async () => {
    const numbers = Array.from({ length: 400 }, (_, row) =>
      (Math.abs(Math.sin(row)) * 10 ** (row % 7)).toFixed(row % 19),
    );
    const table = await read(numbers.map((number) => `0 1:${number}`).join('\n'));
    expect([...table.column('f1')]).toEqual(numbers.map(Number));
  });

  test('may count from 0, lack labels, or have queries, which are no feature', async () => {
    expect((await read('1 0:1 2:1')).names).toEqual(['label', 'f0', 'f1', 'f2']);
    expect((await read('1 2:1', { firstIndex: 0 })).names).toEqual(['label', 'f0', 'f1', 'f2']);
    expect(listColumns(await read('1:4 2:5\n2:6'))).toEqual({ f1: [4, 0], f2: [5, 6] });
    const table = await read('2 qid:7 1:1\n0 qid:7 1:2\n1 qid:9 1:1\n0 qid:9');
    expect(table.text('qid')).toEqual(['7', '7', '9', '9']);
    for (const options of [{ task: 'regression' }, { task: 'ranking', groups: 'qid', algorithm: 'gradient-boosting' }])
      expect(fitSync(table, { target: 'label', nEstimators: 2, ...options }).features).toEqual(['f1']);
  });

  test('is not mistaken for a table of times', async () => {
    expect((await read('start\n12:30\n')).names).toEqual(['start']);
    expect((await read('1\t12:30\n2\t13:45\n', { header: false })).names).toHaveLength(2);
  });

  test.each([
    ['#id\ttime\n1\t12:30\n2\t13:45\n', ['#id', 'time']],
    ['#round\tscore\n1\t2:1\n2\t1:3\n', ['#round', 'score']],
    ['#id,seen\n1,2024-01-31 12:30\n2,2024-02-01 09:15\n', ['#id', 'seen']],
    ['08:00\t09:00\n1\t2\n3\t4\n', ['08:00', '09:00']],
    ['2024\t1:1\tnote\n5\t6\ta\n7\t8\tb\n', ['2024', '1:1', 'note']],
    ['31.01.2024 12:30\na,b\n1,2\n3,4\n', ['a', 'b']],
    ['1\t1:0.5\t2:30\t# a\n0\t2:1\n', ['label', 'f1', 'f2']],
    ['1 1:25 2:30 # a, b\n', ['label', 'f1', 'f2']],
    ['2:1\n1:1 2:1\n', ['f1', 'f2']],
  ])('is told from CSV in %j', async (text, names) => {
    expect((await read(text)).names).toEqual(names);
  });

  test('that could be a table of times is known by its name', async () => {
    expect((await read('1\t1:25\n', { name: 'ages.svm' })).names).toEqual(['label', 'f1']);
  });

  test.each([
    ['1 1:1\r\n0 3:1 2:1', 'line 2 has the index 2 after 3'],
    ['1 1:1 1:2', 'line 1 has the index 1 twice'],
    ['1 -1:1', 'line 1 has "-1:1", where a whole index and a value are needed'],
    ['1 1:1\n\n1 1.5:1', 'line 3 has "1.5:1", where'],
    ['1 1:1 7', 'has "7", where'],
    ['1 1:1 :2', 'has ":2", where'],
    ['1 1:1 2:', 'has "2:", whose value is no number'],
    ['1 1:1 2:0,5', 'has "2:0,5", whose value is no number'],
    ['1 1:1 2:1:1', 'whose value is no number'],
    ['1 1:1\nyes 1:1', 'line 2 starts with "yes", where a label such as 2.5'],
    ['1,05 1:1', 'starts with "1,05", where a label'],
    ['1,4 1:1\n0.5 1:2', 'line 2 has the label 0.5, but in a file with lists'],
    ['1 99999999999:1', 'at most 1000000 features'],
  ])('%j is refused', async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });

  test('takes no option about cells', async () => {
    await expect(read('1 1:-999', { missing: ['-999'] })).rejects.toThrow('`missing` does not apply');
  });

  test('comes in batches', async () => {
    const text = `${'1 1:1 2:1 3:1\n'.repeat(300_000)}0 4:2\n`;
    const sizes = [];
    for await (const batch of readBatches(Buffer.from(text))) sizes.push([batch.rowCount, batch.column('f4').at(-1)]);
    expect(sizes.map(([, last]) => last)).toEqual([0, 2]);
    expect(sizes[0][0] + sizes[1][0]).toBe(300_001);
  });
});

describe('a file with lists of labels', () => {
  const TEXT = '10,2 1:1\n2 2:1\n 1:2 2:2\n0,2,0\n';

  test.each(['', '4 2 11\n'])('has a column for each label, after %j', async (sizes) => {
    const labels = { label0: [0, 0, 0, 1], label2: [1, 1, 0, 1], label10: [1, 0, 0, 0] };
    expect(Object.entries(listColumns(await read(sizes + TEXT)))).toEqual(
      Object.entries({ ...labels, f1: [1, 0, 2, 0], f2: [0, 1, 2, 0] }),
    );
  });

  test('is learned with no label as a feature, and scored on files that lack some labels', async () => {
    const table = (await read(TEXT)).take([0, 1, 2, 3, 3]);
    const model = fitSync(table, { targets: ['label2', 'label10'], algorithm: 'cart', task: 'classification' });
    expect(model.features).toEqual(['f1', 'f2']);
    const expected = evaluate(model, { f1: [0, 2], f2: [1, 2], label2: [1, 0], label10: [0, 0] });
    for (const text of ['2 2:1\n1:2 2:2', '2,7 2:1\n1:2 2:2'])
      expect(evaluate(model, await read(text))).toEqual(expected);
  });
});

describe('a model of a libsvm file', () => {
  const { matrix, sparse, target } = makeSparseProblem({ seed: 2, width: 12, density: 0.3 });
  const options = { algorithm: 'gradient-boosting', nEstimators: 8, minSamplesLeaf: 2 };
  const columns = Object.fromEntries(matrix[0].map((_, index) => [`f${index + 1}`, matrix.map((row) => row[index])]));
  const model = fitSync({ label: target, ...columns }, { ...options, target: 'label' });
  const narrow = matrix.map((row) => row.map((cell, index) => (index < 4 ? cell : 0)));

  test('is that of its dense form', async () => {
    assertSameModel(fitSync(await read(toLibsvm(matrix, target)), { ...options, target: 'label' }), model);
  });

  test('predicts and scores a file that is narrower or wider', async () => {
    const table = await read(toLibsvm(narrow, target));
    expect(table.names).toHaveLength(5);
    expect(model.predict(table)).toEqual(model.predict(narrow));
    expect(model.predict(table.take([7, 2, 2]))).toEqual(model.predict([narrow[7], narrow[2], narrow[2]]));
    expect(evaluate(model, table)).toEqual(evaluate(model, narrow, { target }));
    const wide = matrix.map((row) => [...row, 0, 5]);
    expect(model.predict(await read(toLibsvm(wide, target)))).toEqual(model.predict(sparse));
  });

  test.each(['random-forest', 'gradient-boosting'])(
    'predicts very empty columns as dense ones, with %s',
    async (algorithm) => {
      const empty = makeSparseProblem({ rows: 2000, width: 200, density: 0.02 });
      const table = await read(toLibsvm(empty.matrix, empty.target));
      const fitted = fitSync(table, { target: 'label', algorithm, nEstimators: 8, ignore: ['f9'] });
      const dense = Object.fromEntries(table.names.map((name) => [name, table.column(name)]));
      expect(fitted.predict(table)).toEqual(fitted.predict(dense));
    },
  );

  test('refuses a file that counts from another index', async () => {
    const tables = await Promise.all(
      [0, 1].map((firstIndex) => read(toLibsvm(matrix, target, firstIndex), { firstIndex })),
    );
    for (const [firstIndex, table] of tables.entries()) {
      const fitted = load(fitSync(table, { ...options, target: 'label' }).toBytes());
      expect(fitted.predict(table)).toEqual(model.predict(matrix));
      expect(() => fitted.predict(tables[1 - firstIndex])).toThrow(`training file from ${firstIndex}`);
      const more = { target: 'label', warmStart: fitted, nEstimators: 20 };
      expect(() => fitSync(tables[1 - firstIndex], more)).toThrow(`training file from ${firstIndex}`);
    }
    const fromOne = await read(toLibsvm(matrix, target));
    const fromZero = fitSync(tables[0], { ...options, target: 'label' });
    expect(() => fromZero.predict(fromOne)).toThrow('seems to count from 1');
    expect(fromZero.predict(await read('1 2:1'))).toEqual(fromZero.predict([{ f2: 1 }]));
    const unstated = fitSync(fromOne, { ...options, target: 'label' });
    expect(() => evaluate(unstated, tables[0].take([0, 1]))).toThrow('train again with `firstIndex` set to 0');
  });

  test('is told how to count if it came from a matrix', async () => {
    const other = fitSync(sparse, { ...options, target });
    const expected = other.predict(matrix);
    expect(other.predict(await read(toLibsvm(matrix, target, 0)))).toEqual(expected);
    expect(other.predict(await read(toLibsvm(matrix, target), { firstIndex: 1 }))).toEqual(expected);
    const unclear = await read(toLibsvm(matrix, target));
    expect(() => other.predict(unclear)).toThrow('Read it with `firstIndex`');
  });

  describe('at the command', () => {
    enterFolder();
    test('is the same', async () => {
      writeFileSync('train.svm.gz', gzipSync(toLibsvm(matrix, target)));
      writeFileSync('new.txt', toLibsvm(narrow, target));
      await run(
        'fit train.svm.gz --target label --algorithm gradient-boosting --n-estimators 8 --min-samples-leaf 2 --out m.treefit',
      );
      const { stdout } = await run('predict m.treefit new.txt');
      expect(stdout.trim().split('\n').slice(1).map(Number)).toEqual([...model.predict(narrow)]);
    });
  });
});
