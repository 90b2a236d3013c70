import { create, withShare } from './dom.js';

export function showCount(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en', { maximumFractionDigits: 1 })} ${count === 1 ? one : many}`;
}

export function showPercent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

const MOST_BARS = 15;

/** A bar for each of the largest shares. */
export function drawShares(shares: readonly (readonly [name: string, share: number])[]): HTMLElement {
  const ranked = shares.toSorted((first, second) => second[1] - first[1]);
  const rest = ranked.splice(MOST_BARS);
  if (rest.length > 0) ranked.push([showCount(rest.length, 'other'), rest.reduce((sum, [, share]) => sum + share, 0)]);
  const longest = Math.max(...ranked.map(([, share]) => share)) || 1;
  const bars = ranked.map(([name, share]) =>
    create('li', {}, [
      create('span', {}, [name]),
      withShare(create('i'), share / longest),
      create('span', {}, [showPercent(share)]),
    ]),
  );
  return create('ul', { className: 'shares' }, bars);
}
