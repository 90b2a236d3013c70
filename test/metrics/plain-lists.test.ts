import seedrandom from 'seedrandom';
import { accuracy, mae, mse, r2, rmse } from 'treefit';
import { expect, test } from 'vitest';

function outcomeOf(score: () => number): number | string {
  try {
    return score();
  } catch (error) {
    return error.message;
  }
}

// Options, even empty ones, send a call the general way.
test.each([accuracy, mae, mse, rmse, r2])('%o answers or refuses plain lists as it does any others', (metric) => {
  const random = seedrandom('plain lists');
  const pick = (list) => list[Math.floor(random() * list.length)];
  const odd = [NaN, null, undefined, '1', 'a', true, 1n, -0, -1, 0.5, 256, 4e99, 1e100, 2e100, Infinity];
  const forms = [(cells) => cells, (cells) => cells, (cells) => Float64Array.from(cells, Number)];
  for (let round = 0; round < 1500; round++) {
    const draw = pick([() => Math.floor(random() * 3), () => 1e9 + random(), () => 7]);
    const length = pick([0, 1, 2, 6, 9]);
    const [actual, predicted] = [length, length + Number(random() < 0.05)].map((count) =>
      pick(forms)(Array.from({ length: count }, () => (random() < 0.04 ? pick(odd) : draw()))),
    );
    expect(outcomeOf(() => metric(actual, predicted))).toBe(outcomeOf(() => metric(actual, predicted, {})));
  }
  const [long, other] = [0, 1].map(() => Float64Array.from({ length: 4501 }, () => Math.floor(random() * 9)));
  expect(metric(long, other)).toBe(metric(long, other, {}));
});
