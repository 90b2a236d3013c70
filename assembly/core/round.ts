/** From here on, a float has no bits after the point. */
export const TWO_TO_THE_52 = 4503599627370496.0;

/** The low word of the nearest whole number, for a value from 0 on, without the checks of a conversion. */
export function roundToWord(value: f64): i32 {
  return reinterpret<i64>(value + TWO_TO_THE_52) as i32;
}
