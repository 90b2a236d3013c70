// Types that stand for true and false, so that a generic function is compiled once for each with the test folded away.

export type On = u8;
export type Off = u16;

export function isOn<Flag>(): bool {
  return sizeof<Flag>() === 1;
}
