import { symlinkSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { CSV, enterFolder, FIT, read, run } from './in-process';

enterFolder();
beforeAll(async () => {
  symlinkSync('data.csv', 'link.csv');
  writeFileSync('strays.csv', 'a,b,y\n1,1,u\n2,two,v\nthree,3,u\n');
  await run(`fit data.csv ${FIT} --out kind.treefit`);
  await run('fit data.csv --target price --features size --algorithm cart --out price.treefit');
});

// A line that names absent.csv and exits with 2 was refused before the data was opened.
test.each([
  ['fit absent.csv --target kind --trees 5', 2, 'Did you mean --n-estimators?'],
  ['fit absent.csv --target kind --sep=;', 2, 'Did you mean --delimiter?'],
  ['fit absent.csv --target kind --max-depht 2', 2, 'Did you mean --max-depth?'],
  ['fti', 2, 'Did you mean fit?'],
  ['chart rock', 2, 'Did you mean roc?'],
  ['fit absent.csv', 2, '--target is required'],
  ['fit absent.csv --target kind --max-dept 3', 2, '--max-depth'],
  ['fit absent.csv --target kind --algorithm c45', 2, 'Did you mean c4.5?'],
  ['fit absent.csv --target kind --n-estimators many', 2, '--n-estimators must be a whole number'],
  ['fit absent.csv --target kind --algorithm extra-trees --max-samples 9', 2, '--max-samples needs --bootstrap'],
  ['fit absent.csv --target kind --out -', 2, 'not text'],
  ['fit data.csv --target grade', 2, '--task'],
  ['fit data.csv --target kind --out link.csv', 2, 'would overwrite'],
  ['fit strays.csv --target y', 3, '--ignore.\nerror: Column "b" has "two"'],
  ['gains absent.csv', 2, '--target is required'],
  ['cv absent.csv --target kind --scoring roc-acu', 2, 'Did you mean roc-auc?'],
  ['cv absent.csv --target kind --algorithm id3 --n-estimators 9', 2, '--n-estimators is for forests'],
  ['tune absent.csv --target kind --grid max-depht=1', 2, 'Did you mean --max-depth?'],
  ['tune absent.csv --target kind --grid criterion=gini,entrpy', 2, 'Did you mean entropy?'],
  ['tune absent.csv --target kind --grid max-depth=1..4', 2, 'Add --iterations'],
  ['tune absent.csv --target kind --grid max-depth=4..1', 2, 'the lower first'],
  ['tune absent.csv --target kind --grid seed=1 --grid seed=2', 2, 'in the grid already'],
  ['tune absent.csv --target kind --grid {seed', 2, 'not JSON'],
  ['tune data.csv --target kind --grid seed=1 --out link.csv', 2, 'would overwrite'],
  ['select absent.csv --target kind --algorithm cart', 2, 'need a random forest'],
  ['select data.csv --target kind --out data.csv', 2, 'would overwrite'],
  ['predict kind.treefit data.csv --out kind.treefit', 2, 'would overwrite'],
  ['predict price.treefit absent.csv --proba', 2, '--proba is for classification'],
  ['evaluate price.treefit absent.csv --positive 1', 2, '--positive is for classification'],
  ['importance price.treefit absent.csv --oob', 2, 'need a forest'],
  ['importance kind.treefit absent.csv --scoring rmse', 2, '--scoring rmse is not for classification'],
  ['importance kind.treefit --oob', 2, '--oob needs data'],
  ['prune price.treefit --out small.treefit', 2, '--ccp-alpha, --validation or --nodes'],
  ['prune price.treefit --ccp-alpha 1 --validation absent.csv', 2, '--validation does not go with --ccp-alpha'],
  ['prune price.treefit --validation data.csv --out data.csv', 2, 'would overwrite'],
  ['prune price.treefit --ccp-alpha 1 --out price.treefit', 2, 'would overwrite'],
  ['show kind.treefit --out tree.png', 2, 'No format ends in .png'],
  ['show kind.treefit --format svg --out kind.treefit', 2, 'would overwrite'],
  ['show kind.treefit absent.csv --tree 100', 2, '--tree is 100'],
  ['show kind.treefit absent.csv --format svg', 2, 'text or JSON'],
  ['show kind.treefit data.csv', 2, '--row'],
  ['chart roc price.treefit absent.csv', 2, 'no classes'],
  ['chart confusion price.treefit absent.csv', 2, 'no classes'],
  ['chart oob kind.treefit absent.csv --out oob.png', 2, 'A chart is SVG'],
  ['chart roc kind.treefit data.csv --json --out data.csv', 2, 'would overwrite'],
  ['fit data.csv --target knid', 3, 'Did you mean "kind"?'],
  ['show kind.treefit --record size=1,color=red,grade=2', 3, 'Did you mean "color"?'],
  ['show kind.treefit data.csv --row 61', 3, 'the data has 60 rows'],
  ['fit absent.csv --target kind', 4, 'absent.csv'],
  ['fit data.csv --target knid --out absent/model', 4, 'Cannot write absent/model'],
  ['predict absent.treefit data.csv', 4, 'absent.treefit'],
  ['predict data.csv kind.treefit', 5, 'data.csv: This is not a treefit model'],
])('%s exits with %d', async (line, status, message) => {
  const result = await run(line);
  expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at |`/m);
  expect(read('data.csv')).toBe(CSV);
});

test.each([
  ['--min-depth 3', undefined],
  ['--no-early-stopping', undefined],
  ['--thousands ,', undefined],
  ['--no-bootstrp', '--no-bootstrap'],
  ['--alpha 0.9 --loss quantile', '--quantile'],
  ['--hepl', '--help'],
])('for the unknown flag in %s, the suggestion is %s', async (flags, suggestion) => {
  const { status, stderr } = await run(`fit data.csv ${flags}`);
  expect([status, stderr.match(/Did you mean (.*)\?/)?.[1]]).toEqual([2, suggestion]);
});

test.each(['confusion --json', 'confusion', 'roc'])('chart %s refuses a survival model by its task', async (chart) => {
  const rows = Array.from({ length: 60 }, (_, row) => `${row % 7},${row + 1},${row % 2}`);
  writeFileSync('spells.csv', ['x,days,left', ...rows].join('\n'));
  await run(
    'fit spells.csv --target days --task survival --event left --algorithm gradient-boosting --out spells.treefit',
  );
  const stderr = expect.stringContaining('A survival model has no classes');
  expect(await run(`chart ${chart} spells.treefit spells.csv`)).toMatchObject({ status: 2, stdout: '', stderr });
});

test.each([
  'redis://:secret@host',
  'redis+sentinel://me:secret@host/main',
  'rediss+sentinel://host/main?sentinelPassword=secret',
])('a message that quotes %s hides its password', async (url) => {
  for (const line of [`fit data.csv --target kind --rediss=${url}`, `fit ${url} --target kind`]) {
    const { stderr } = await run(line);
    expect(stderr).toContain('***');
    expect(stderr).not.toContain('secret');
  }
});
