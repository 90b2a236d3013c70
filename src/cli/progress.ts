// One line of standard error, redrawn by a timer: quick work shows nothing, and quiet work still shows the time pass.
import type { Progress } from '../core/options/run.js';

const PHASES: Readonly<Record<Progress['phase'], string>> = {
  rank: 'Ranking columns',
  try: 'Trying models',
  grow: 'Growing trees',
  'out-of-bag': 'Scoring out of bag',
  'cross-validate': 'Cross-validating',
  permute: 'Shuffling features',
  explain: 'Explaining rows',
  dependence: 'Varying a feature',
  quantiles: 'Finding quantiles',
  predict: 'Predicting',
  select: 'Selecting features',
};

const FRAME_MILLISECONDS = 100;
const LABEL_WIDTH = 18;
const WIDEST_BAR = 30;
/** The width of the piece that goes to and fro while the share is unknown. */
const SHUTTLE_WIDTH = 3;
/** Back to the start of the line, and erase it. */
const ERASE_LINE = '\r\x1b[K';

export interface Activity {
  readonly label: string;
  /** How much is done, from 0 to 1, if that is known. */
  readonly share?: number;
  readonly detail?: string;
}

let activity: Activity & { readonly start: number };
let timer: NodeJS.Timeout | undefined;
let isDrawn = false;

export function showActivity(next: Activity): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
  activity = { ...next, start: timer && activity.label === next.label ? activity.start : performance.now() };
  timer ??= setInterval(() => {
    isDrawn = true;
    process.stderr.write(
      ERASE_LINE + formatBar(activity, performance.now() - activity.start, process.stderr.columns || 80),
    );
  }, FRAME_MILLISECONDS).unref();
}

export function onProgress({ phase, done, total }: Progress): void {
  showActivity({ label: PHASES[phase], share: total > 1 ? done / total : undefined });
}

/** Before work that will let no frame be drawn. */
export function pauseProgress(): void {
  if (isDrawn) process.stderr.write(`${ERASE_LINE}Working...`);
}

export function clearProgress(): void {
  clearInterval(timer);
  if (isDrawn) process.stderr.write(ERASE_LINE);
  [timer, isDrawn] = [undefined, false];
}

/** Narrower than the terminal, since a line that wraps cannot be erased. */
export function formatBar({ label, share, detail = '' }: Activity, milliseconds: number, columns: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  const figures = `${(share === undefined ? detail : `${Math.floor(share * 100)}%`).padStart(4)}  ${time}`;
  const width = Math.max(SHUTTLE_WIDTH + 1, Math.min(WIDEST_BAR, columns - LABEL_WIDTH - figures.length - 3));
  const travel = width - SHUTTLE_WIDTH;
  const place = travel - Math.abs((Math.floor(milliseconds / FRAME_MILLISECONDS) % (2 * travel)) - travel);
  const filled = share === undefined ? '░'.repeat(place) + '█'.repeat(SHUTTLE_WIDTH) : '█'.repeat(share * width);
  return `${label.padEnd(LABEL_WIDTH)} ${filled.padEnd(width, '░')} ${figures}`.slice(0, columns - 1);
}
