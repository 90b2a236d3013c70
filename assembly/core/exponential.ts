/** Good to the last two bits. `Math.exp` is quicker, but its table would add 2 kB to a page's download. */
export function expWithoutTable(power: f64): f64 {
  const large = 1 + Math.expm1(abs(power));
  return power < 0 ? 1 / large : large;
}
