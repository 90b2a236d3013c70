import { randomAt, toIndex } from '../core/random';
import { Span } from '../core/span';

/** Fills `order` with a shuffle of 0 to `count` - 1. */
export function shuffleRows(seed: u64, count: i32, order: Span<i32>): void {
  for (let index = 0; index < count; index++) {
    // The far end of the stream, since a bootstrap from the same seed has used its start.
    const other = toIndex(randomAt(seed, -3 - index), index + 1);
    order[index] = order[other];
    order[other] = index;
  }
}
