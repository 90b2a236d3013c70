import seedrandom from 'seedrandom';

export interface Shape {
  readonly rows: number;
  readonly features: number;
  /** Zero asks for a regression target. */
  readonly classes: number;
}

export interface Sample {
  readonly columns: Record<string, Float32Array>;
  readonly target: Int32Array | Float64Array;
}

type Random = () => number;
type Signal = (row: Float32Array) => number;

const TERMS_PER_SIGNAL = 4;
// Noise keeps nodes impure, so that trees grow as deep as they do on hard real data.
const RANDOM_LABEL_SHARE = 0.1;
const TARGET_NOISE = 1;

function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** A sum of slopes, waves and products, which no small set of axis-parallel cuts can follow. */
function drawSignal(features: number, random: Random): Signal {
  const feature = (): number => Math.floor(random() * features);
  const weight = (): number => (0.5 + random() / 2) * (random() < 0.5 ? -1 : 1);
  const terms = Array.from({ length: TERMS_PER_SIGNAL }, (): Signal => {
    const [sloped, waved, paired] = [feature(), feature(), feature()];
    const [slope, wave, product] = [weight(), weight(), weight() / 2];
    return (row) => row[sloped] * (slope + product * row[paired]) + wave * Math.sin(2 * row[waved]);
  });
  return (row) => terms.reduce((sum, term) => sum + term(row), 0);
}

function drawTargetRule({ features, classes }: Shape, random: Random): (row: Float32Array, noise: Random) => number {
  const signals = Array.from({ length: Math.max(classes, 1) }, () => drawSignal(features, random));
  if (classes === 0) return (row, noise) => signals[0](row) + TARGET_NOISE * normal(noise);
  return (row, noise) => {
    if (noise() < RANDOM_LABEL_SHARE) return Math.floor(noise() * classes);
    const strengths = signals.map((signal) => signal(row));
    return strengths.indexOf(Math.max(...strengths));
  };
}

/** Draws rows of normal features. The seed fixes the rule behind the target; each `part` has its own rows. */
export function generate(shape: Shape, seed: number, part: string): Sample {
  const targetOf = drawTargetRule(shape, seedrandom.alea(`rule ${seed}`));
  const random = seedrandom.alea(`${part} ${seed}`);
  const columns = Array.from({ length: shape.features }, () => new Float32Array(shape.rows));
  const target = shape.classes === 0 ? new Float64Array(shape.rows) : new Int32Array(shape.rows);
  const values = new Float32Array(shape.features);
  for (let row = 0; row < shape.rows; row++) {
    for (let feature = 0; feature < shape.features; feature++) {
      values[feature] = normal(random);
      columns[feature][row] = values[feature];
    }
    target[row] = targetOf(values, random);
  }
  return { columns: Object.fromEntries(columns.map((column, index) => [`x${index}`, column])), target };
}
