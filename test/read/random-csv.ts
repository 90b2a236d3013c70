import seedrandom from 'seedrandom';

export function createDice(seed) {
  const random = seedrandom.alea(String(seed));
  const below = (count) => Math.floor(random() * count);
  const pick = (list) => list[below(list.length)];
  const digits = (count) => Array.from({ length: count }, () => below(10)).join('');
  return { random, below, pick, digits };
}

const ODD_CELLS = [
  ...'007 1.50 -0 -0.00 +1 .5 5. 1e3 1E+05 1e-00 0.0e+00 1.5e-7 1e+999 4.9e-324 - 1- 1e 1e+ 1.2.3 0x1A 12abc'.split(
    ' ',
  ),
  ...'NA ? é e\u0301 天气 😀 \ufeffx 2024-01-31 9007199254740993 999999 1000000 16777217 5" $5 __proto__'.split(' '),
  ...['', ' ', ' 1.5 ', ' x ', '""', '" "', '"1.5"', '" 2"', '"a,;b"', '"say ""hi"""', ' "padded"', '"1,234.5"'],
];
/** Each sends its piece of the file to the general reader. */
const RARE_CELLS = ['"two\nlines"', '"1\n2,3\r\n"', '\u00a0', ' "a, b"', '"a" '];

const CELL_KINDS = [
  ({ below }) => String(below(300) - 20),
  ({ random, below }) => ((random() - 0.5) * 10 ** below(9)).toFixed(below(13)),
  ({ random, below }) => String((random() - 0.5) * 10 ** (below(40) - 20)),
  ({ below, digits, pick }) => `${below(10)}.${digits(1 + below(21))}${pick('eE')}${pick('+-')}${digits(1 + below(3))}`,
  ({ below }) => `kind ${below(400)}`,
  ({ pick }) => pick(ODD_CELLS),
];

/** A well-formed file whose columns each hold mostly one kind of cell. */
export function writeRandomCsv(dice, rowCount, rareShare = 0) {
  const { random, below, pick } = dice;
  const delimiter = pick([',', ',', ';', '\t']);
  const mark = delimiter !== ',' && random() < 0.5 ? ',' : '.';
  const kinds = Array.from({ length: 1 + below(6) }, () => pick(CELL_KINDS));
  const end = pick(['', '', '', delimiter]) + pick(['\n', '\r\n']);
  const strayShare = pick([0, 0.001, 0.1]);
  const writeCell = (kind) =>
    random() < rareShare
      ? pick(RARE_CELLS)
      : (random() < strayShare ? pick(CELL_KINDS) : kind)(dice).replace('.', mark);
  const header = kinds.map((_, index) => `c${index}`).join(delimiter);
  const rows = Array.from({ length: rowCount }, () => kinds.map(writeCell).join(delimiter));
  return header + (kinds.length === 1 ? end : pick([end, '\n'])) + rows.join(end) + pick([end, '']);
}

/** The result, or the message of a `TreefitError`. Any other error is a fault. */
export async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    if (error.name === 'TreefitError') return error.message;
    throw error;
  }
}

/** All that a user can learn of a table, as text that compares quickly. */
export async function describeTable(table) {
  const columns = [];
  for (const name of table.names) {
    const values = await attempt(() =>
      Array.from(table.column(name), (value) => (Object.is(value, -0) ? '-0' : value)),
    );
    columns.push(name, JSON.stringify(table.text(name)), String(values));
  }
  return columns;
}
