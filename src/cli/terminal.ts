import type { Progress } from '../core/options.js';

const PHASES: Readonly<Record<Progress['phase'], string>> = {
  rank: 'Ranking columns',
  grow: 'Growing trees',
  'out-of-bag': 'Scoring out of bag',
  'cross-validate': 'Cross-validating',
  permute: 'Shuffling features',
  select: 'Selecting features',
};

/** Back to the start of the line, and erase it. */
const ERASE_LINE = '\r\x1b[K';

let shownProgress = '';

export function showProgress({ phase, done, total }: Progress): void {
  drawProgress(`${PHASES[phase]} ${Math.floor((100 * done) / Math.max(total, 1))}%`);
}

export function clearProgress(): void {
  drawProgress('');
}

function drawProgress(line: string): void {
  if (process.stderr.isTTY && line !== shownProgress) process.stderr.write(ERASE_LINE + line);
  shownProgress = line;
}

export function printNotice(kind: 'note' | 'error', message: string): void {
  clearProgress();
  process.stderr.write(`${kind}: ${printable(message)}\n`);
}

/** Names come from files, and a terminal would obey any control characters in them. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, '\uFFFD');
}
