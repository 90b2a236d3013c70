const SMALLEST_NORMAL = 2.2250738585072014e-308;
const TWO_TO_THE_64 = 18446744073709551616.0;

/** Of a finite number above 0. `Math.log` is quicker, but its tables would be a third of the kernels of prediction. */
export function logWithoutTables(value: f64): f64 {
  const isTiny = value < SMALLEST_NORMAL;
  const bits = reinterpret<i64>(isTiny ? value * TWO_TO_THE_64 : value);
  // This power of two leaves a factor within the square root of 2 of 1, from which 1 is taken without rounding.
  const exponent = (bits - reinterpret<i64>(Math.SQRT1_2)) >> 52;
  const factor = reinterpret<f64>(bits - (exponent << 52));
  return Math.log1p(factor - 1) + ((exponent - (isTiny ? 64 : 0)) as f64) * Math.LN2;
}
