import { decisionPath, dependenceChart, fitSync, load, parseCsv, partialDependence, splitGains } from 'treefit';
import { describe, expect, test } from 'vitest';

const labelsOf = (cells) => cells.map((_, row) => `class ${row}`);
const toFile = (cells) => parseCsv(`x,y\n${cells.map((cell, row) => `"${cell}",class ${row}\n`).join('')}`);
const toRecords = (cells) => cells.map((x, row) => ({ x, y: `class ${row}` }));
const train = (data) => fitSync(data, { target: 'y', algorithm: 'cart' });
const days = (...texts) => texts.map((text) => Date.parse(text));

describe.each([
  [
    ['$1', '-$2', '($3.50)', '$1,250', 'NA'],
    [1, -2, -3.5, 1250, NaN],
  ],
  [
    [' $ 1,200.50 ', ' $(300.00)', ' $-   ', '$    (7.25)'],
    [1200.5, -300, 0, -7.25],
  ],
  [
    ['0', '$0.99', '$4.99'],
    [0, 0.99, 4.99],
  ],
  [
    ['$5', '7', '$8'],
    [5, 7, 8],
  ],
  [
    ['R$ 2,5', 'R$ 1.300'],
    [2.5, 1300],
  ],
  [
    ['3.725 €', '37,25 €'],
    [3725, 37.25],
  ],
  [
    ['€950', '€1.200', '€2.345', '€12.000'],
    [950, 1200, 2345, 12_000],
  ],
  [
    ['3%', '12.5 %', '0', '-1.1%'],
    [0.03, 0.125, 0, -0.011],
  ],
  [
    ['1kg', '2.5 Kg', '-3 kg'],
    [1, 2.5, -3],
  ],
  [
    ['1 year', '2 years', '7 years'],
    [1, 2, 7],
  ],
  [
    ['2', '0,25', '1,125'],
    [2, 0.25, 1.125],
  ],
  [
    ['1.5', '2,5'],
    [1.5, 2.5],
  ],
  [
    ['950', '1,036', '2,500', '13,000'],
    [950, 1036, 2500, 13_000],
  ],
  [['1/2/24', '1/31/24'], days('2024-01-02', '2024-01-31')],
  [['01/02/24', '29/02/24'], days('2024-02-01', '2024-02-29')],
  [['5-Mar-24', '17-MAY-99'], days('2024-03-05', '1999-05-17')],
  [['1/31/2024', '12/31/9999', '0000-00-00'], days('2024-01-31', '9999-12-31', 'none')],
])('%j', (cells, values) => {
  test('are numbers', () => {
    expect(Array.from(toFile(cells).column('x'))).toEqual(values);
  });

  test('give one model in a file and in records, which reads each cell alone as training did', () => {
    const bytes = train(toFile(cells)).toBytes();
    expect(train(toRecords(cells)).toBytes()).toEqual(bytes);
    const model = load(bytes);
    expect(model.predict({ x: values })).toEqual(labelsOf(cells));
    expect(cells.map((x) => model.predictOne({ x }).prediction)).toEqual(labelsOf(cells));
    expect(cells.flatMap((x) => model.predict(toFile([x])))).toEqual(labelsOf(cells));
  });
});

test.each([
  [['$5', '€5', '$6', '€7']],
  [['15k', '15M', '20k', '3M']],
  [['007A', '7A', '8A']],
  [['1,2', '1', '1,2,3', '1,2', '1', '1,2,3']],
])('%j stay apart as categories', (cells) => {
  expect(toFile(cells).column('x')).toEqual(cells);
});

test.each([
  [['3%', '4%', '0.5'], /"3%"/],
  [[...Array.from({ length: 40 }, (_, row) => `${row} kg`), '300 g'], /"300 g"/],
  [['3,5%', '4%', '0,5'], /"3,5%"/],
  [['1.234', '2,5'], /"2,5"/],
  [['1,000', '2,500', '3,125'], /"1,000"/],
  [['2020-04-01 10:00:00 EST', '2020-04-02 10:00:00 EST'], /zone has only a name/],
  [['1/31/65', '2/1/24'], /several ways/],
  [['20/01/05', '21/02/17', '28/03/30'], /several ways/],
])('%j are in doubt', (cells, message) => {
  for (const data of [toFile(cells), toRecords(cells)]) expect(() => train(data)).toThrow(message);
});

test.each(['#WERT!', '#¡VALOR!', '#SPILL!', '#NOM?', 'n.a.', '..'])('%s among numbers is missing', (cell) => {
  expect(Array.from(toFile(['1', cell]).column('x'))).toEqual([1, NaN]);
});

test('another unit is refused at prediction', () => {
  expect(() => train(toRecords(['$1', '$2'])).predict([{ x: '€1' }])).toThrow(/"€1"/);
});

test('a target of prices is an amount, and classes keep their unit', () => {
  const table = parseCsv('x,y\n1,$1.50\n2,$2.50\n3,$4.00');
  expect(Array.from(train(table).predict({ x: [1, 3] }))).toEqual([1.5, 4]);
  expect(train(parseCsv('x,y\n1,5%\n2,10%')).classes).toEqual(['10%', '5%']);
});

test('times are shown as times in paths and charts, and marked in results', async () => {
  const rows = toRecords(['09:00', '15:00']);
  const model = train(rows);
  expect(decisionPath(model, rows[0])[0].text).toBe('x <= 12:00:00 (it is 09:00:00)');
  expect(splitGains(rows, { target: 'y' }).features[0].isTime).toBe(true);
  expect(dependenceChart(await partialDependence(model, rows, { feature: 'x' }))).toContain('>09:00:00<');
});
