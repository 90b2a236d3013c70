import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { transformSync } from 'esbuild';
import { afterAll, describe, expect, test } from 'vitest';
import { FUNCTION_NAMES, HOVERS } from './hovers';

const root = fileURLToPath(new URL('..', import.meta.url));
const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];
const folder = mkdtempSync(join(tmpdir(), 'treefit-docs-'));
afterAll(() => rmSync(folder, { recursive: true }));

const people = Array.from({ length: 200 }, (_, row) => {
  const age = 18 + ((row * 7) % 50);
  return `${age},${['clerk', 'smith', 'nurse'][row % 3]},${row % 9 === 0 ? '' : 20 + (row % 30)},${age > 40 ? '>50K' : '<=50K'}`;
});
const csv = `age,job,hours,income\n${people.join('\n')}\n`;
for (const name of ['people.csv', 'new-people.csv']) writeFileSync(join(folder, name), csv);
writeFileSync(join(folder, 'adult.csv.gz'), gzipSync(csv));
copyFileSync(join(root, 'test/import/fixtures/income.ubj'), join(folder, 'income.ubj'));
mkdirSync(join(folder, 'node_modules'));
symlinkSync(root, join(folder, 'node_modules/treefit'));

// What an example may take for granted. Its own declarations shadow these.
const CONTEXT = `
import assert from 'node:assert/strict';
import * as treefit from 'treefit';
Object.assign(globalThis, treefit, { assert });
globalThis.table = await treefit.readTable('people.csv');
globalThis.model = treefit.fitSync(table, { target: 'income' });
`;
writeFileSync(join(folder, 'context.mjs'), CONTEXT);

const blocksOf = (text, language) =>
  [...text.matchAll(/^```(\w+)\n(.*?)^```/gms)].filter((match) => match[1] === language).map((match) => match[2]);
const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
const run = (command, words, cwd = folder) => execFileSync(command, words, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** A line that ends in `; // => value` must give that value. */
function runExample(code) {
  const checked = code.replace(/^(.+); \/\/ => (.+)$/gm, 'assert.deepEqual($1, $2);');
  writeFileSync(
    join(folder, 'example.mjs'),
    transformSync(`${checked}\nconsole.log('finished');`, { loader: 'ts' }).code,
  );
  expect(run(process.execPath, ['--import', './context.mjs', 'example.mjs'])).toMatch(/finished\n$/);
}

describe.each(pages)('%s', (page) => {
  const text = readFileSync(join(root, page), 'utf8');

  for (const [index, code] of blocksOf(text, 'ts').entries()) {
    test(`example ${index + 1} runs, and gives the values that it states`, () => {
      runExample(code);
    });
  }

  for (const script of blocksOf(text, 'sh').filter((block) => /^(npx )?treefit /.test(block))) {
    test('its commands run', () => {
      const command = `"${process.execPath}" node_modules/treefit/dist/cli/main.js `;
      expect(run('sh', ['-ec', script.replace(/^(npx )?treefit /gm, command)])).toMatch(/age/);
    });
  }

  test('its links lead to files, and to headings in them', () => {
    const links = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
    const broken = links.filter(([, target, anchor]) => {
      const path = target ? join(root, dirname(page), target) : join(root, page);
      return !existsSync(path) || (anchor && !anchorsOf(readFileSync(path, 'utf8')).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test('the examples of SHAP values give the right figures for each kind of model', () => {
  const [ofOutputs, ofClass] = blocksOf(readFileSync(join(root, 'docs/explanations.md'), 'utf8'), 'ts');
  // The first row is 18 years old and earns '<=50K'. Only age tells the income.
  runExample(`
    const ages = Array.from(table.column('age'));
    const lone = { features: ['age', 'job'] };
    const boosting = { algorithm: 'gradient-boosting' };
    const twoClasses = (young, old) => ({ ...lone, target: ages.map((age) => (age < 30 ? young : old)) });
    const threeClasses = { ...lone, target: ages.map((age) => (age < 30 ? 'a' : age < 50 ? 'b' : 'c')) };
    const kinds = [
      ...['random-forest', 'extra-trees', 'cart', 'id3', 'c4.5'].map((algorithm) => [
        { target: 'income', algorithm }, ['<=50K', '>50K'], [1, -1], '<=50K',
      ]),
      [{ target: 'income', voting: 'hard' }, ['<=50K', '>50K'], [1, -1], '<=50K'],
      [{ ...boosting, ...twoClasses('fraud', 'ok') }, ['ok'], [-1], 'fraud'],
      [{ ...boosting, ...twoClasses('spam', 'ham') }, ['spam'], [1], 'spam'],
      [{ ...boosting, ...twoClasses(false, true) }, [true], [-1], false],
      [threeClasses, ['a', 'b', 'c'], [1, -1, -1], 'a'],
      [{ ...boosting, ...threeClasses }, ['a', 'b', 'c'], [1, -1, -1], 'a'],
      [{ ...lone, target: ages, task: 'regression' }, ['prediction'], [-1]],
      [{ ...boosting, ...lone, target: ages, loss: 'poisson' }, ['prediction'], [-1]],
      [{ ...boosting, target: 'age', task: 'regression' }, ['age']],
      [{ algorithm: 'isolation-forest', features: ['age'] }, ['path length'], [-1]],
    ];
    for (const [options, names, signsOfAge, firstLabel] of kinds) {
      const model = fitSync(table, options);
      const [raw] = model.predictRaw(table);
      {
        ${ofOutputs}
        assert.deepEqual(explained.map(({ output }) => output), names);
        for (const [place, { base, effects }] of explained.entries()) {
          assert(Math.abs(effects.reduce((sum, [, effect]) => sum + effect, base) - raw[place]) < 1e-9);
          if (signsOfAge) assert.equal(Math.sign(new Map(effects).get('age')), signsOfAge[place]);
        }
      }
      if (firstLabel !== undefined) {
        ${ofClass}
        assert.equal(Math.sign(new Map(towardsLabel).get('age')), label === firstLabel ? 1 : -1);
      }
    }
  `);
});

describe('hovers', () => {
  const namesOf = (hovers) => hovers.map(({ name }) => name);

  test('say what each public function and member does', () => {
    expect(namesOf(HOVERS)).toEqual(expect.arrayContaining([...FUNCTION_NAMES, 'Model.classes', 'Table.take']));
    expect(namesOf(HOVERS.filter(({ summary }) => !/\w \w/.test(summary)))).toEqual([]);
  });

  test('describe each parameter, in order', () => {
    const list = (key) => HOVERS.map((hover) => `${hover.name}(${hover[key]})`);
    expect(list('parameters')).toEqual(
      expect.arrayContaining(['fit(data,options)', 'trainTestSplit(data,options)', 'Table.take(rowIndexes)']),
    );
    expect(list('described')).toEqual(list('parameters'));
  });

  test('have examples for the main ones, which give the values that they state', () => {
    const main = 'fit fitSync load readTable evaluate crossValidate gridSearch explain Model.predict Model.predictOne';
    expect(namesOf(HOVERS.filter(({ examples }) => examples.length > 0))).toEqual(
      expect.arrayContaining(main.split(' ')),
    );
    runExample(HOVERS.flatMap(({ examples }) => examples.map((code) => `{\n${code}\n}`)).join('\n'));
  });
});

test('npm start beats guessing on held-out rows', () => {
  const output = run('npm', ['start'], root);
  const areas = [...output.matchAll(/ROC AUC: ([\d.]+)%/g)].map((match) => Number(match[1]));
  expect(areas.map((area) => area > 70 && area < 95)).toEqual([true, true]);
  expect(output).toMatch(/Top features: \w/);
});
