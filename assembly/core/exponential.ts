/**
 * A whole power of two, times a Padé approximant for the rest. Good to 13 digits or more, and held within the normal
 * floats. The table of `Math.exp` would add 2 kB to a page's download.
 */
export function expWithoutTable(power: f64): f64 {
  const held = min(max(power, -708), 709);
  const doublings = nearest(held * Math.LOG2E);
  const rest = held - doublings * Math.LN2;
  const square = rest * rest;
  const even = 665280 + square * (75600 + square * (840 + square));
  const odd = rest * (332640 + square * (10080 + square * 42));
  return ((even + odd) / (even - odd)) * reinterpret<f64>(((doublings as i64) + 1023) << 52);
}
