// A cell means the same in records, columns and files.

import { evaluate, fitSync, load, parseCsv, readTable, toText, trainTestSplit } from 'treefit';
import { describe, expect, test } from 'vitest';
import { parseTime, spellTime } from '../../src/data/text/times.js';
import { sequence, train } from './encoding.js';

const HOUR = 3_600_000;
const repeat = (cells, times = 4) => sequence(cells.length * times, (row) => cells[row % cells.length]);
const labels = (cells) => cells.map((_, row) => (row % 2 ? 'b' : 'a'));
const toCsv = (columns) => {
  const values = Object.values(columns);
  const rows = values[0].map((_, row) => values.map((cells) => `"${cells[row]}"`));
  return [Object.keys(columns), ...rows].join('\n');
};
const fit = (data, options) => load(fitSync(data, { target: 'y', algorithm: 'cart', ...options }).toBytes());
const fitColumn = (x, options) => fit({ x, y: labels(x) }, options);
const json = (records) => readTable(new TextEncoder().encode(JSON.stringify(records)));

/** The feature and its values, which must be the same from strings in memory as from a file. */
function read(x) {
  const columns = { x, y: labels(x) };
  const [result, fromFile] = [columns, parseCsv(toCsv(columns))].map((data) => train(data));
  expect(result).toEqual(fromFile);
  return { ...result.schema.features[0], values: result.columns[0], notes: result.notes };
}

describe('numbers, dates and times', () => {
  test.each([
    [
      ['1.50', ' 2 ', 'NA', '-3e2'],
      [1.5, 2, NaN, -300],
    ],
    [
      ['1,234', '1,234,567'],
      [1234, 1_234_567],
    ],
    [
      ['１２．５', '#DIV/0!'],
      [12.5, NaN],
    ],
    [sequence(300, (row) => (row / 8).toFixed(3)), sequence(300, (row) => row / 8)],
    [
      ['9000000000000000000', '1'],
      [9e18, 1],
    ],
    [
      ['1', '1.0', '2.5'],
      [1, 1, 2.5],
    ],
  ])('strings that spell numbers are numbers (%#)', (cells, values) => {
    const x = cells.map((cell) => cell.trim());
    expect(train({ x: cells, y: labels(x) }).columns[0]).toEqual(values);
    expect(train(parseCsv(toCsv({ x, y: labels(x) }))).columns[0]).toEqual(values);
  });

  test('thousands that a column showed are read in one record', () => {
    expect(fitColumn(['900', '1,234', '5', '1,234,567']).predictOne({ x: '2,000' }).prediction).toBe('b');
  });

  test.each([
    ['2020-09-13 10:05:00+00', '10:05'],
    ['Sun, 13 Sep 2020 10:05:00 GMT', '10:05'],
    ['Sun, 13 Sep 2020 12:05:00 +0200', '10:05'],
    ['Sunday, 13-Sep-20 10:05:00 GMT', '10:05'],
    ['Sun Sep 13 10:05:00 2020', '10:05'],
    ['Sun Sep 13 2020 12:05:00 GMT+0200 (Central European Summer Time)', '10:05'],
    ['Sunday, September 13, 2020', '00:00'],
    ['September 13th, 2020 at 10:05 a.m.', '10:05'],
    ['13th Sep 2020', '00:00'],
    ['9/13/2020  10:05:00 PM', '22:05'],
    ['9/13/2020 3 PM', '15:00'],
    ['9/13/2020 5:05 AM -05:00', '10:05'],
    ['Sun, 13 Sep 2020 05:05 -0500 EST', '10:05'],
    ['9/13/2020 05:05:00-05:00', '10:05'],
    ['9/13/2020 05:05 -05:00', '10:05'],
    ['9/13/2020 05:05-0500', '10:05'],
    ['2020/09/13 5:05:00 AM GMT-5', '10:05'],
    ['9/13/2020 3:35 PM UTC+5:30', '10:05'],
    ['9/13/2020 12:05 PM (GMT+02:00)', '10:05'],
    ['2020-09-13 10:05:31,869', '10:05:31.869'],
    ['13/9/2020 10:05:00 p. m.', '22:05'],
    ['13/Sep/2020 10.05.31.869000 PM', '22:05:31.869'],
    ['Sep 13 2020 10:05:31:869PM', '22:05:31.869'],
    ['Sep 13, 2020 @ 10:05:31.869', '10:05:31.869'],
    ['13/09/2020 10h05', '10:05'],
    ['13.09.2020 10:05 Uhr', '10:05'],
    ['13 Sep 20 10:05', '10:05'],
    ['Sep 13, 2020 at 12am', '00:00'],
    ['2020-09-13 12 p.m. +02:00', '10:00'],
    ['13/Sep/2020:12:05:00 +0200', '10:05'],
    ['13/Sep/20 10:05 AM', '10:05'],
    ['2020-Sep-13', '00:00'],
    ['13. 9. 2020', '00:00'],
    ['2020. 9. 13.', '00:00'],
    ['2020년 9월 13일', '00:00'],
    ['2020-09-13 12:05:00 +0200 CEST', '10:05'],
    ['2020-09-13T12:05:00+02:00[Europe/Oslo]', '10:05'],
    ['13SEP2020', '00:00'],
    ['13sep2020:10:05:00', '10:05'],
  ])('%s is a date', (cell, time) => {
    expect(read([cell, ''])).toMatchObject({ isDate: true, values: [Date.parse(`2020-09-13T${time}Z`), NaN] });
  });

  test.each([
    ['9:30', 9.5],
    ['09:30:00.000', 9.5],
    ['12:30 AM', 0.5],
    ['1:30 p.m.', 13.5],
    ['01:30:00+02', 23.5],
    ['01:30:00-05:00', 6.5],
    ['-100:30:00', -100.5],
    ['90:00.0', 1.5],
    ['0 days 01:30:00', 1.5],
    ['-1 days +23:00:00', -1],
    ['2 days, 1:30:00', 49.5],
    ['1 mon 1 day 01:00:00', 745],
    ['3 days', 72],
    ['2.01:30:00', 49.5],
    ['P2DT1H30M', 49.5],
    ['PT5400S', 1.5],
    ['1h30m', 1.5],
  ])('%s is a time of %d hours', (cell, hours) => {
    expect(read([cell, 'NA'])).toMatchObject({ isTime: true, values: [hours * HOUR, NaN] });
  });

  test('an hour alone is read beside other times', () => {
    const { values } = read(['3 PM', '12am', '4:30 PM']);
    expect(values).toEqual([15, 0, 16.5].map((hours) => hours * HOUR));
    expect(['3.30 PM', '330 PM', '3'].map((text) => parseTime(text))).toEqual([undefined, undefined, undefined]);
  });

  test.each([
    [
      ['3:45', '12:10', '1:02:03'],
      [225, 730, 3723],
    ],
    [
      ['36:32', '71:04', '1:05:10'],
      [2192, 4264, 3910],
    ],
    [
      ['1:23.4', '1:24'],
      [83.4, 84],
    ],
    [
      ['9:30', '14:00', '8:05:30'],
      [34_200, 50_400, 29_130],
    ],
    [
      ['9:30', '14:00', '01:05:30'],
      [34_200, 50_400, 3930],
    ],
    [
      ['1h 32m', '45m', '2h', '5s'],
      [5520, 2700, 7200, 5],
    ],
    [
      ['30 min', '0', '5 min'],
      [1800, 0, 300],
    ],
  ])('%j are %j seconds', (cells, seconds) => {
    expect(read(cells).values).toEqual(seconds.map((each) => each * 1000));
  });

  test('a point groups the thousands of whole amounts of money', () => {
    expect(read(['45 €', '80 €', '1.200 €']).values).toEqual([45, 80, 1200]);
    expect(read(['1.299 €', '2 €', '1.459 €']).values).toEqual([1.299, 2, 1.459]);
  });

  test('minutes and seconds keep their order beside hours', () => {
    expect(read(['59:30', '1:02:03']).values).toEqual([3_570_000, 3_723_000]);
    expect(fitColumn(['59:30', '1:02:03']).predict({ x: ['58:00', '1:05:00'] })).toEqual(['a', 'b']);
  });

  test('a time is shown as one', () => {
    expect(toText(fitColumn(['08:00', '11:00']))).toContain('x <= 09:30:00');
  });

  test('a time is read back from its spelling', () => {
    for (const time of sequence(500, (row) => Math.round(Math.sin(row) * 10 ** (row % 13)) / 8)) {
      expect(parseTime(spellTime(time))).toBe(time + 0);
    }
  });

  test('a feature takes only its own kind of number', () => {
    const [numbers, dates, times] = [
      [20240101, 20240301],
      ['2024-01-01', '2024-03-01'],
      ['08:00', '16:00'],
    ].map((x) => fitColumn(x));
    for (const [model, cells] of [
      [numbers, ['2024-01-05', new Date(2024, 0, 5), '09:30']],
      [dates, [20240105, '45296', '09:30']],
      [times, [930, '2024-01-05', new Date(2024, 0, 5)]],
    ]) {
      for (const x of cells) {
        expect(() => model.predictOne({ x })).toThrow(/"x" has/);
        expect(() => model.predict([{ x }])).toThrow(/"x" has/);
      }
    }
    expect(() => numbers.predict(parseCsv('x\n2024-01-05'))).toThrow(/line 2 .*held plain numbers/);
    expect(times.predict({ x: ['9:00', '3:00 PM', 15 * HOUR] })).toEqual([...'abb']);
    expect(fitColumn([1.7e12, 1.8e12]).predictOne({ x: new Date(1.79e12) }).prediction).toBe('b');
  });
});

describe('categories', () => {
  test.each([
    [['1', '2-10', 'Over 100']],
    [['10AM', '2PM', '6PM', '7AM', '9PM']],
    [['08:00-16:30', '09:00-11:00', '09:00-17:00']],
    [['4/13/2020 9:00-11:00', '4/14/2020 10:00-12:00']],
    [['4/13/2020 9 AM-11 AM', '4/14/2020 1:00 PM - 3:00 PM']],
    [['4/13/2020 - 4/20/2020', 'Apr 21, 2020 to Apr 27, 2020']],
    [['9y 3m', '11m', '2y 1m']],
    [['2020-04-16 left message', '8/9/2020: sent invoice', '17 April 2020 (USA)']],
    [['2020-04-16, 2024-09-15', '2020-04-16 23:40:31 - 2023-11-03 23:12:11']],
    [['36/26/37', '60/20/20', '14.17.32']],
    [['677.439.5880', '212.555.0147']],
    [['13 Apr 10:00 PM', '14 Apr 11 AM', '15 Apr 10:05:30']],
    [['2005', '2006', '2007', '2007CS']],
    [['2', '3', '4', '5more']],
    [['12 months', '24 months', '36 months']],
    [['2', '1 day', '1 week']],
    [['9000000000000000001', '9000000000000000002']],
    [['3.1', '3.10', '3.2']],
    [sequence(25, (minor) => `1.${minor}`)],
    [['10E1', '1E2']],
    [['AA', 'Aa', 'aa']],
    [['AABB', 'AaBb', 'aabb']],
    [['AAA', 'Aaa', 'BBB']],
    [['aB3x', 'Ab3x', 'k9Qz']],
    [sequence(100, (seat) => `${seat >> 2}${'ABCD'[seat & 3]}`)],
  ])('%j stay apart', (cells) => {
    expect(read(repeat(cells)).categories).toEqual(cells.toSorted());
  });

  test('whole numbers past 2^53 stay apart as bigints too', () => {
    const x = BigInt64Array.of(2n ** 62n, 2n ** 62n + 1n);
    expect(fit({ x, y: [...'ab'] }).predict({ x })).toEqual([...'ab']);
  });

  test('measurements that were written in two ways stay numbers', () => {
    const values = sequence(200, (row) => (row % 50) / 10);
    expect(read(values.map((value, row) => value.toFixed(row < 100 ? 1 : 2))).values).toEqual(values);
  });

  test.each([
    [[...sequence(40, String), 'unknown', 'unknown']],
    [[...repeat(['1', '2', '3']), 'two']],
    [repeat(['1', '2', '2 kg'])],
  ])('a stray among numbers is an error (%#)', (cells) => {
    expect(() => fitColumn(cells)).toThrow(/"x" has "(unknown|two|2 kg)"/);
  });

  test.each([
    [
      ['Low', 'High'],
      ['low', 'LOW.', 'Ｈigh'],
    ],
    [
      ['New York', 'Oslo'],
      ['new  york', 'New York.', 'OSLO'],
    ],
    [
      ['No', 'Yes'],
      ['no', 'NO', 'yes'],
    ],
    [
      ['F', 'M'],
      ['f', 'F.', 'm'],
    ],
    [
      ['Aa', 'AA'],
      ['Aa.', 'Aa', 'AA'],
    ],
  ])('%j take in %j, with one note', ([first, second], slips) => {
    const clean = read([...repeat([first, second]), first, first, second]);
    const typed = read([...repeat([first, second]), ...slips]);
    expect(typed).toEqual({ ...clean, notes: [expect.stringMatching(/"x" has .* read as/)] });
  });

  test('`lookAlikes` overrules the judgement', () => {
    const column = (cells, lookAlikes) => parseCsv(`x\n${cells.join('\n')}`, { lookAlikes }).column('x');
    expect(column(['Low', 'Low', 'low'], 'keep')).toEqual(['Low', 'Low', 'low']);
    expect(column(['Aa', 'Aa', 'aa'], 'merge')).toEqual(['Aa', 'Aa', 'Aa']);
  });

  test('a category is found by its value, where only one fits', () => {
    const strict = { unknownCategory: 'error' };
    expect(fitColumn(['02134', '10001'], strict).predict({ x: [2134, '2134.0', '010001'] })).toEqual([...'aab']);
    expect(fitColumn([true, false], strict).predict({ x: [1, 0n, '1'] })).toEqual([...'aba']);
    expect(() => fitColumn(['007', '07'], strict).predictOne({ x: 7 })).toThrow(/not trained on/);
  });
});

describe('targets', () => {
  const classesOf = (y, options, toData = (columns) => columns) =>
    fit(toData({ x: y.map((_, row) => row % 3), y }), options).classes;
  const inFile = (columns) => parseCsv(toCsv(columns));

  test('strings are labels unless they spell amounts', () => {
    expect(classesOf(['2', '1', '0'])).toEqual(['0', '1', '2']);
    expect(classesOf(['1', '2', '3+'])).toEqual(['1', '2', '3+']);
    expect(classesOf(['1.5', '2.5', '9.99'])).toEqual([]);
    expect(classesOf(sequence(60, String))).toEqual([]);
    expect(classesOf(sequence(60, String), { task: 'classification' })).toContain('59');
  });

  test('versions stay apart', () => {
    expect(classesOf(['1.2', '1.20', '1.05'], { task: 'classification' }, inFile)).toEqual(['1.05', '1.2', '1.20']);
  });

  test.each([undefined, inFile])(
    'NA among yes and no is missing, in training and in scoring',
    (toData = (data) => data) => {
      const y = ['Yes', 'No', 'NA', 'no', 'No'];
      expect(() => classesOf(y, {}, toData)).toThrow(/no value in 1 of 5 rows/);
      const data = toData({ x: [1, 2, 3, 4, 5], y });
      const model = fit(data, { dropMissingTarget: true });
      expect(model.classes).toEqual(['No', 'Yes']);
      expect(evaluate(model, data, { dropMissingTarget: true }).accuracy).toBe(1);
      expect(classesOf(['EU', 'NA', 'Asia'], {}, toData)).toHaveLength(3);
    },
  );
});

describe('objects', () => {
  class Spelled {
    constructor(text) {
      this.digits = [...text];
    }
    toString() {
      return this.digits.join('');
    }
  }

  test('that spell themselves are values', () => {
    const columns = {
      price: ['1.50', '2.25', '9'],
      day: ['2024-01-31', '2024-02-01', '2024-02-05'],
      y: ['1.5', '2', '7'],
    };
    const objects = Object.fromEntries(
      Object.entries(columns).map(([name, cells]) => [name, cells.map((cell) => new Spelled(cell))]),
    );
    const model = fit(objects);
    expect(model.toBytes()).toEqual(fit(parseCsv(toCsv(columns))).toBytes());
    expect(model.predictOne({ price: objects.price[2], day: objects.day[2] }).prediction).toBe(7);
  });

  const records = [
    { home: { city: 'Oslo', at: { floor: 1 } }, age: 3, to: { y: 'a' } },
    { home: { city: 'Rome', at: { floor: 9 } }, age: 3, to: { y: 'b' } },
    { home: null, age: 3, to: { y: 'b' } },
  ];
  const options = { target: 'to.y' };

  test('that nest give dotted columns', async () => {
    const flat = fit(parseCsv('home.city,home.at.floor,age,to.y\nOslo,1,3,a\nRome,9,3,b\n,,3,b'), options);
    for (const data of [records, await json(records)]) {
      expect(fit(data, options).toBytes()).toEqual(flat.toBytes());
      expect(fit(data, { ...options, ignore: ['home'] }).features).toEqual(['age']);
      expect(fit(data, { ...options, features: ['home'] }).features).toEqual(['home.city', 'home.at.floor']);
      expect(evaluate(flat, data).accuracy).toBe(1);
    }
    expect(trainTestSplit(records, { ...options, testSize: 1 }).train).toHaveLength(2);
    expect(records.map((record) => flat.predictOne(record).prediction)).toEqual([...'abb']);
    expect(records.flatMap((record) => flat.predict([record]))).toEqual([...'abb']);
    expect(() => flat.predictOne({ home: { city: 'Oslo' }, age: 3 })).toThrow(/"home.at.floor"/);
  });

  test('that hold themselves are an error only if they are used', () => {
    const owner = { name: 'Ann' };
    Object.assign(owner, { left: owner, right: owner });
    const data = [1, 2].map((x) => ({ x, owner, y: x > 1 }));
    expect(() => fit(data)).toThrow(/"owner.left" has an object/);
    expect(fit(data, { ignore: ['owner'] }).predict(data)).toEqual([false, true]);
  });
});

describe('what is no data', () => {
  test.each([
    ['pandas', ',x,y\n7,1,a\n2,2,b\n7,3,a'],
    ['pandas, with two levels', ',,x,y\nu,7,1,a\nu,2,2,b\nv,7,3,a'],
    ['pandas, saved twice', 'x,Unnamed: 0,y\n1,7,a\n2,2,b\n3,4,a'],
    ['R', '"","x","y"\n"Mazda",1,"a"\n"Fiat",2,"b"\n"4",3,"a"'],
    ["R's write.table", '"x"\t"y"\n"7"\t1\t"a"\n"2"\t2\t"b"\n"4"\t3\t"a"'],
  ])('row labels from %s', (_, text) => {
    const { schema, columns, notes } = train(parseCsv(text));
    expect([schema.features.map(({ name }) => name), columns]).toEqual([['x'], [[1, 2, 3]]]);
    expect(notes[0]).toMatch(/labels the rows/);
  });

  test('row labels can be asked for', () => {
    expect(fit(parseCsv(',x,y\n7,1,a\n2,2,b'), { features: ['x0'] }).features).toEqual(['x0']);
  });

  test('a column that counts the rows gets its note in any order', () => {
    const id = sequence(40, (row) => 100 + ((row * 7) % 40));
    expect(fit({ id, x: id.map((value) => value % 39), y: labels(id) }).notes).toEqual([
      expect.stringMatching(/"id" counts the rows/),
    ]);
  });

  test('headers inside joined files', async () => {
    const part = `\ufeffx,kind,y\n${sequence(2000, (row) => `${row % 7},k${row % 3},${row % 2}\n`).join('')}`;
    const clean = fit(parseCsv(part + part.slice(part.indexOf('\n') + 1))).toBytes();
    for (const table of [parseCsv(part + part), await readTable(new Blob([part, part]))])
      expect(fit(table).toBytes()).toEqual(clean);
  });
});

test('every doubt is reported at once, and no remedy merges values', () => {
  const columns = {
    hour: ['2PM', 3, 4, 5, 6],
    weight: ['2 kg', 3, 4, 5, '6 g'],
    cost: ['$1', 2, 3, 4, 5],
    y: [1, 2, 3, 1, 2],
  };
  let lines = [];
  try {
    fit(parseCsv(toCsv(columns)));
  } catch ({ message }) {
    lines = message.split('\n');
  }
  expect(lines.map((line) => /"(\w+)"/.exec(line)[1])).toEqual(['y', 'hour', 'weight', 'cost']);
  expect(lines.map((line) => line.includes('`units`'))).toEqual([false, false, false, true]);
});
