import { max, range, sum } from 'd3-array';
import { TreefitError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { checkEach } from '../../core/options/check.js';
import type { Label } from '../../core/settings.js';
import { isLabel } from '../../metrics/averaging.js';
import { GRID, INK, LINE, PAPER, tint } from '../colours.js';
import { CONFUSION_CHART_OPTIONS, type ConfusionChartOptions } from '../options.js';
import { element, MARGIN, rotated, textBlock } from '../svg.js';
import { LINE_HEIGHT, widest, wrap } from '../typeset.js';
import { showName, showWeight } from '../wording.js';
import { drawLine, drawUprightLabel, LABEL_GAP, writeChart } from './frame.js';
import { AMOUNT, checkLists, checkValue } from './input.js';

export interface ChartedConfusion {
  readonly classes: readonly Label[];
  /** A row for each true class, and a column for each predicted one. */
  readonly confusion: readonly (readonly number[])[];
}

const SHADE = '#08458c';
/** Text is white on a stronger shade than this. */
const DARK = 0.64;
/** Among more classes, zeros would hide the mistakes. */
const MOST_WITH_ZEROS = 10;
const NAME_WIDTH = 170;
const SMALLEST_SIDE = 200;
const SCALE_WIDTH = 84;
const SCALE_STEPS = 20;

function checkConfusion(result: ChartedConfusion): void {
  const caller = 'confusionChart';
  const size = result?.classes?.length;
  if (size > LIMITS.chartedClasses) {
    const message = `\`${caller}\` draws at most ${LIMITS.chartedClasses} classes, and there are ${size}. Pass a part of the matrix.`;
    throw new TreefitError('LIMIT_EXCEEDED', message);
  }
  checkLists(caller, result, {
    classes: ['a label', isLabel],
    confusion: [`an array of ${size} numbers`, (row: unknown) => Array.isArray(row) && row.length === size],
  });
  for (const [actual, row] of result.confusion.entries()) {
    for (const [predicted, cell] of row.entries())
      checkValue(caller, `confusion[${actual}][${predicted}]`, cell, AMOUNT);
  }
}

/** A share that is not quite none or all is never rounded to look so. */
function showPercent(share: number): string {
  if (share > 0 && share < 0.005) return '<1%';
  return share < 1 && share >= 0.995 ? '>99%' : `${Math.round(share * 100)}%`;
}

function drawScale(x: number, height: number): string[] {
  const step = height / SCALE_STEPS;
  const shadeOf = (index: number): string => tint(SHADE, 1 - index / (SCALE_STEPS - 1));
  const [across, middle] = [x + SCALE_WIDTH - LINE_HEIGHT - MARGIN, MARGIN + height / 2];
  return [
    // Each band runs to the foot, so that no seams show between them.
    ...range(SCALE_STEPS).map((index) =>
      element('rect', { x, y: MARGIN + index * step, width: 10, height: height - index * step, fill: shadeOf(index) }),
    ),
    element('rect', { x, y: MARGIN, width: 10, height, fill: 'none', stroke: LINE, 'stroke-width': 0.5 }),
    ...[0, 0.5, 1].map((share) =>
      textBlock([showPercent(share)], x + 14, MARGIN + (1 - share) * height, { 'text-anchor': 'start' }),
    ),
    textBlock(['Share of true class'], across, middle, rotated(-90, across, middle)),
  ];
}

/**
 * Draws a confusion matrix as SVG. Each cell is shaded by its share of the true class, so that rare classes show too.
 *
 * @param result `classes` and `confusion`, as `evaluate` gives them.
 * @param options A `title`, and `normalize` to write shares in place of counts.
 */
export function confusionChart(result: ChartedConfusion, options?: ConfusionChartOptions): string {
  const { title, normalize } = checkEach<ConfusionChartOptions>(options, CONFUSION_CHART_OPTIONS);
  checkConfusion(result);
  const { classes, confusion } = result;
  const names = classes.map((label) => wrap(showName(label), NAME_WIDTH));
  const totals = confusion.map((row) => sum(row));
  const cells = confusion.flatMap((weights, row) =>
    weights.flatMap((weight, column) => {
      const share = weight / totals[row] || 0;
      const isShown = weight > 0 || classes.length <= MOST_WITH_ZEROS;
      return isShown ? { row, column, share, text: normalize ? showPercent(share) : showWeight(weight) } : [];
    }),
  );
  const nameWidth = widest(names.flat());
  const nameHeight = (max(names, (lines) => lines.length) as number) * LINE_HEIGHT;
  // A few cells are made wide enough to have their names level beneath them.
  const roomy = Math.min(nameWidth + LABEL_GAP, (2 * SMALLEST_SIDE) / classes.length);
  const isLevel = roomy === nameWidth + LABEL_GAP;
  const least = Math.max(SMALLEST_SIDE / classes.length, nameHeight + LABEL_GAP, isLevel ? roomy : 0);
  const cell = Math.ceil(Math.max(least, widest(cells.map(({ text }) => text)) + LABEL_GAP));
  const side = cell * classes.length;
  const left = Math.ceil(MARGIN + LINE_HEIGHT + nameWidth + 2 * LABEL_GAP);
  const below = MARGIN + side + LABEL_GAP;
  const isUpright = nameWidth + 2 > cell;
  const foot = below + (isUpright ? nameWidth : nameHeight) + LABEL_GAP + LINE_HEIGHT;

  const body: string[] = [];
  for (const { row, column, share, text } of cells) {
    const [x, y] = [left + column * cell, MARGIN + row * cell];
    body.push(element('rect', { x, y, width: cell, height: cell, fill: tint(SHADE, share) }));
    body.push(textBlock([text], x + cell / 2, y + cell / 2, { fill: share > DARK ? PAPER : INK }));
  }
  for (const [index, name] of names.entries()) {
    const [x, y] = [left + index * cell, MARGIN + index * cell];
    const middle = x + cell / 2;
    body.push(drawLine(x, MARGIN, x, MARGIN + side, GRID), drawLine(left, y, left + side, y, GRID));
    body.push(textBlock(name, left - LABEL_GAP, y + cell / 2, { 'text-anchor': 'end' }));
    if (isUpright) body.push(textBlock(name, middle, below, { 'text-anchor': 'end', ...rotated(-90, middle, below) }));
    else body.push(textBlock(name, middle, below + (name.length * LINE_HEIGHT) / 2));
  }
  const correct = sum(confusion, (row, index) => row[index]);
  const sheet = {
    width: left + side + MARGIN + SCALE_WIDTH,
    height: foot + MARGIN,
    title: 'Confusion matrix',
    description: `Rows are true classes, and columns predicted ones. ${showWeight(correct)} of ${showWeight(sum(totals))} are right.`,
  };
  return writeChart(sheet, title, [
    ...body,
    element('rect', { x: left, y: MARGIN, width: side, height: side, fill: 'none', stroke: LINE }),
    drawUprightLabel('True class', MARGIN + side / 2),
    textBlock(['Predicted class'], left + side / 2, foot - LINE_HEIGHT / 2),
    ...drawScale(left + side + MARGIN, Math.min(side, SMALLEST_SIDE)),
  ]);
}
