import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Browser, Page } from 'playwright-core';
import * as treefit from 'treefit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import writeXlsxFile from 'write-excel-file/node';
import { removeFolder } from '../oracles/processes';
import { bytesOf, SAME_FILES } from '../read/formats/writers';
import { askPlainFirefox, launchFirefox } from './firefox';
import * as uses from './page/uses';
import { makeProject, pageWith } from './project';
import { ISOLATED, serve } from './serve';
import { describeInEachBrowser } from './suite';

const LIBRARY = '/node_modules/treefit/dist/treefit.min.js';
const PREDICT = '/node_modules/treefit/dist/treefit-predict.min.js';
const FOREST = ['random-forest'];
const STRICT = { 'Content-Security-Policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
/** The page keeps the worker, since a browser may collect one that nothing refers to while it waits. */
const ASK_OWN_WORKER = `new Promise((resolve) => {
  globalThis.ownWorker = new Worker('worker.js', { type: 'module' });
  ownWorker.onmessage = ({ data }) => resolve(data);
  ownWorker.onerror = ({ message }) => resolve(message);
})`;

const FILES = {
  'own-worker.html': pageWith('own-worker.js'),
  'own-worker.js': `dump('\\nanswer ' + JSON.stringify(await ${ASK_OWN_WORKER}) + '\\n');`,
  'index.html': pageWith('main.js'),
  'main.js': `
    import * as treefit from '${LIBRARY}';
    import * as predict from '${PREDICT}';
    import * as uses from './uses.js';
    Object.assign(globalThis, { treefit, predict, uses });`,
  'worker.js': `
    import * as treefit from '${LIBRARY}';
    import { fitEach } from './uses.js';
    fitEach(treefit, ['random-forest', 'gradient-boosting']).then(postMessage, postMessage);`,
};

describeInEachBrowser('the library in a page with no bundler', (launch) => {
  let folder: string;
  let browser: Browser;
  let fitted: string[][];
  let inspected: string[][];
  const sites = [];

  async function open(headers) {
    sites.push(await serve(folder, headers));
    const page = await browser.newPage();
    await page.goto(sites.at(-1).url);
    return page;
  }
  /** Calls a function of page/uses.ts there. */
  const call = (page, name, ...parameters) =>
    page.evaluate(([use, given]) => globalThis.uses[use](globalThis.treefit, ...given), [name, parameters]);
  const failureOf = (page, code) => page.evaluate(`${code}.catch(({ code, message }) => code + ': ' + message)`);

  beforeAll(async () => {
    folder = makeProject(FILES);
    [browser, fitted, inspected] = await Promise.all([launch(), uses.fitEach(treefit), uses.inspect(treefit)]);
  });
  afterAll(async () => {
    await browser?.close();
    for (const site of sites) site.close();
    removeFolder(folder);
  });

  describe.each([
    ['isolated', ISOLATED],
    ['not isolated', {}],
  ])('%s', (_, headers) => {
    let page: Page;
    beforeAll(async () => {
      page = await open(headers);
      expect(await page.evaluate('crossOriginIsolated')).toBe(headers === ISOLATED);
    });
    afterAll(() => page.close());

    test('a forest is grown by as many workers as asked', async () => {
      await page.evaluate("treefit.fit(uses.makeData(), uses.FITS['random-forest']).then(() => {})");
      await expect.poll(() => page.workers().length).toBe(3);
    });

    test.each(Object.keys(uses.FITS))('%s grows off the page, with progress, and can be cancelled', async (name) => {
      expect(await call(page, 'cancelWhileGrowing', name)).toEqual({ outcome: 'cancelled', hasProgress: true });
    });

    test('every algorithm gives the bytes that Node gives', async () => {
      expect(await call(page, 'fitEach')).toEqual(fitted);
    });

    test('a fit runs where a large shared memory is refused', async () => {
      const fresh = await open(headers);
      await fresh.evaluate(`{ ${uses.refuseSharedMemory(4096)} } 0`);
      expect(await call(fresh, 'fitEach', FOREST)).toEqual(fitted.filter(([name]) => FOREST.includes(name)));
      await fresh.close();
    });

    test('predictions, explanations, searches and pictures are those of Node', async () => {
      expect(await call(page, 'inspect')).toEqual(inspected);
    });

    test("a loaded model can be inspected in a page's first calls", async () => {
      const bytes = treefit.fitSync(uses.makeData(), uses.QUANTILE_FOREST).toBytes();
      const fresh = await open(headers);
      const there = await fresh.evaluate(
        (text) => globalThis.uses.inspectLoaded(globalThis.treefit, Uint8Array.fromBase64(text)),
        Buffer.from(bytes).toString('base64'),
      );
      expect(there).toEqual(await uses.inspectLoaded(treefit, bytes));
      expect(fresh.workers().length).toBeGreaterThan(0);
      await fresh.close();
    });

    test('fitSync boosts on the thread that may not wait', async () => {
      const code = "({ fit: treefit.fitSync }), ['gradient-boosting']";
      expect(fitted).toEqual(expect.arrayContaining(await page.evaluate(`uses.fitEach(${code})`)));
    });

    test("it works inside the user's own worker", async () => {
      const answer =
        launch === launchFirefox
          ? await askPlainFirefox(new URL('own-worker.html', page.url()).href)
          : await page.evaluate(ASK_OWN_WORKER);
      expect(answer).toEqual([fitted[0], fitted[2]]);
    });

    test('it works from another origin', async () => {
      sites.push(await serve(folder, { 'Access-Control-Allow-Origin': '*' }));
      const code = `import('${sites.at(-1).url}${LIBRARY}').then((far) => uses.fitEach(far, ['random-forest']))`;
      expect(await page.evaluate(code)).toEqual([fitted[0]]);
    });

    test('under a strict policy it asks for the worker file, and works with it', async () => {
      const script = readFileSync(createRequire(join(folder, 'main.js')).resolve('treefit/worker'), 'utf8');
      writeFileSync(join(folder, 'served.js'), script);
      writeFileSync(join(folder, 'stale.js'), script.replace("const STAMP = '", '$&old'));
      const strict = await open({ ...headers, ...STRICT });
      const fitWith = (url) =>
        failureOf(strict, `${url ? `treefit.setWorkerUrl('${url}');` : ''} uses.fitEach(treefit, ['id3'])`);
      expect(await fitWith()).toMatch(/^WORKER_FAILED: .*treefit\/worker.*`setWorkerUrl`/);
      expect(await fitWith('/absent.js')).toMatch(/^WORKER_FAILED: .*\/absent\.js did not load/);
      expect(await fitWith('/stale.js')).toMatch(/^WORKER_FAILED: .*another release/);
      await strict.reload();
      await strict.evaluate("treefit.setWorkerUrl('/served.js')");
      expect(await call(strict, 'fitEach', FOREST)).toEqual([fitted[0]]);
      await strict.close();
    });
  });

  test('a File of every format is read as in Node', async () => {
    const page = await open({});
    const files = SAME_FILES.map((name) => [name, bytesOf(name)]);
    const csv = bytesOf('clean.csv');
    for (const [name, bytes] of [
      ...files,
      ['clean.csv', csv],
      ['clean.csv.gz', Buffer.concat([gzipSync(csv.slice(0, 99)), gzipSync(csv.slice(99))])],
    ]) {
      expect(await call(page, 'fitFile', name, [...bytes]), name).toBe(await uses.fitFile(treefit, name, bytes));
    }
  });

  test('a workbook of several sheets is refused with all their names', async () => {
    const names = Array.from({ length: 14 }, (_, index) => `Week ${index}`);
    const bytes = await writeXlsxFile(
      names.map((sheet) => ({
        sheet,
        data: [
          ['x', 'y'],
          [1, 2],
        ],
      })),
    ).toBuffer();
    const page = await open({});
    const code = `treefit.readTable(Uint8Array.fromBase64('${bytes.toString('base64')}')).catch(({ sheets }) => sheets)`;
    expect(await page.evaluate(code)).toEqual(names);
  });

  test("each loads the other's model", async () => {
    const page = await open({});
    const data = uses.makeData(300);
    const model = treefit.fitSync(data, uses.FITS['gradient-boosting']);
    const there = await page.evaluate(
      async (bytes) => {
        const { treefit, predict, uses } = globalThis;
        const rows = uses.makeData(300);
        const loaded = [treefit, predict].map(({ load }) => load(Uint8Array.from(bytes)));
        const own = await treefit.fit(rows, uses.FITS['gradient-boosting']);
        return {
          scores: await Promise.all(loaded.map((each) => each.predictProbaAsync(rows))),
          bytes: [...own.toBytes()],
        };
      },
      [...model.toBytes()],
    );
    const expected = model.predictProba(data).map((row) => row.map((share) => expect.closeTo(share, 14)));
    expect(there.scores).toEqual([expected, expected]);
    expect(treefit.load(Uint8Array.from(there.bytes)).predictProba(data)).toEqual(model.predictProba(data));
  });

  test('paths are refused, with what to do instead', async () => {
    const page = await open({});
    expect(await failureOf(page, "treefit.readTable('people.csv')")).toMatch(/^FILE_ACCESS: .*people\.csv.*File/);
    expect(await failureOf(page, "treefit.loadModel('a.treefit')")).toMatch(/^FILE_ACCESS: .*`load`/);
    expect(await failureOf(page, "treefit.saveModel({}, 'a.treefit')")).toMatch(/^FILE_ACCESS: .*toBytes/);
  });
});
