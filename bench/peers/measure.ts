import { type Figures, median } from './ratios.js';
import type { Side } from './side.js';

type Prediction = Pick<Figures, 'firstPredictSeconds' | 'predictSeconds' | 'score'>;

/** Takes the sides in turn, so that a slow spell of the machine falls on all of them. Gives each side's median. */
export async function alternate<Taker>(
  sides: readonly Taker[],
  repeats: number,
  call: (side: Taker) => Promise<{ seconds: number }>,
): Promise<number[]> {
  const times = sides.map((): number[] => []);
  for (let round = 0; round < repeats; round++) {
    for (const [index, side] of sides.entries()) times[index].push((await call(side)).seconds);
  }
  return times.map(median);
}

/** Times each side's latest model on the held-out rows: its first call, then warm ones. */
export async function measurePrediction(sides: readonly Side[], repeats: number): Promise<Prediction[]> {
  const firsts = [];
  for (const side of sides) firsts.push(await side.predict());
  const warm = await alternate(sides, repeats, (side) => side.predict());
  return firsts.map(({ seconds, score }, index) => ({
    firstPredictSeconds: seconds,
    predictSeconds: warm[index],
    score,
  }));
}

/** oneDAL's pickle is not compared, and making it is slow. */
export async function measureSize(side: Side): Promise<number | undefined> {
  return side.name === 'onedal' ? undefined : (await side.size()).bytes;
}
